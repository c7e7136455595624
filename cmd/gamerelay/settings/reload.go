package settings

import "reflect"

// KeepFixed gives next the running values of the settings that need a restart,
// and returns the names of those it had to change back.
func KeepFixed(running, next *Settings) (ignored []string) {
	before := declarations(running)
	for i, flag := range declarations(next) {
		if was := before[i].Target; flag.Tag.Has("restart") && !reflect.DeepEqual(was.Interface(), flag.Target.Interface()) {
			flag.Target.Set(was)
			ignored = append(ignored, flag.Name)
		}
	}
	return ignored
}
