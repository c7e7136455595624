package e2e

import (
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
	"gamerelay/relay/cluster/natstest"
)

// clustered holds, for each test that TestAcrossACluster runs, the function that starts its relay.
var clustered sync.Map

// start runs one node or, under TestAcrossACluster, three that take the connections in turn.
func start(t *testing.T, args ...string) *nodetest.Relay {
	t.Helper()
	return startAt(t, clock.NewManual(nodetest.Epoch), args...)
}

func startAt(t *testing.T, now *clock.Manual, args ...string) *nodetest.Relay {
	t.Helper()
	if starter, found := clustered.Load(t); found {
		return starter.(func(*clock.Manual, []string) *nodetest.Relay)(now, args)
	}
	return nodetest.StartAt(t, now, args...)
}

func urlsOf(servers *natstest.Servers) []string {
	return []string{servers.URL(0), servers.URL(1), servers.URL(2)}
}

// TestAcrossACluster repeats the protocol and policy tests, and requires each to leave the same data on every node.
func TestAcrossACluster(t *testing.T) {
	t.Parallel()
	servers := natstest.Start(t, 3)
	t.Run("large and mixed", func(t *testing.T) { largeAndMixed(t, servers) })
	for _, test := range []func(*testing.T){
		TestAnAcceptedEventIsVisibleAndForwardedOnce,
		TestOneConnectionsEventsKeepTheirOrder,
		TestARequestSeesTheEventsSentBeforeIt,
		TestEachEventArrivesOnceAcrossTheEOSE,
		TestOnlyBroadFiltersAreCapped,
		TestAGamesLogComesWholeAndInPlayOrder,
		TestFiltersThatCannotMatchGetEOSEAndMistypedOnesCLOSED,
		TestASubscriptionLastsUntilClosedOrReplaced,
		TestTheRuleBookIsWiredIn,
		TestClockedKindsHearInvalidOnlyForTheClock,
		TestAChallengePolicyOnlyAdvises,
		TestOnlyTheGMSpeaksWhicheverComesFirst,
		TestGameRecordsOutliveDeletionRequests,
		TestExpiredEventsAreNeitherServedNorTaken,
		TestEphemeralEventsAreForwardedOnceAndNeverStored,
		TestValidatedPuzzlesAreServed,
		TestAPrivateLobbyIsUnlisted,
		TestAGiftWrapReachesOnlyItsRecipient,
		TestAuthIsBoundToTheConnectionAndTheRelay,
		TestCountIsOfTheUnionAndOpensNothing,
		TestRecordedGamesAreAcceptedAndTheirFiltersAnswered,
	} {
		t.Run(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name())[1:], func(t *testing.T) {
			t.Parallel()
			var clusters []*nodetest.Cluster
			clustered.Store(t, func(now *clock.Manual, args []string) *nodetest.Relay {
				c := nodetest.StartCluster(t, now, urlsOf(servers), args...)
				clusters = append(clusters, c)
				return c.Balanced()
			})
			test(t)
			for _, c := range clusters {
				c.RequireIdentical()
			}
		})
	}
}
