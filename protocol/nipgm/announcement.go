package nipgm

import (
	"errors"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/wire/tag"
)

// Announcement is a kind 32600 event, in which a GM says that it hosts a game module.
type Announcement struct {
	Game    string // the d tag
	Version string
}

// ParseAnnouncement reads a kind 32600 event.
func ParseAnnouncement(event *nostr.Event) (Announcement, error) {
	if err := checkEnvelope(event, KindAnnouncement); err != nil {
		return Announcement{}, err
	}
	announcement := Announcement{Game: tag.First(event.Tags, "d"), Version: tag.First(event.Tags, "version")}
	switch {
	case announcement.Game == "":
		return Announcement{}, errors.New("a GM announcement needs a d tag naming its game module")
	case announcement.Version == "":
		return Announcement{}, errors.New("a GM announcement needs a version tag with the version of its game module")
	}
	return announcement, nil
}
