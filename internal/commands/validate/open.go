package validate

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// openQuestions lists what a run finds out, and may still refuse the profile for.
func openQuestions(p *profile.Profile) []string {
	var questions []string
	ask := func(applies bool, format string, args ...any) {
		if applies {
			questions = append(questions, fmt.Sprintf(format, args...))
		}
	}
	ask(len(p.Setup) > 0, "whether the API server accepts the objects under `setup`")
	ask(len(p.Bystanders) > 0, "which of the bystanders can be loaded")
	for _, watch := range p.Watches {
		kind := watch.Kind.Kind
		ask(true, "whether the API server accepts the %s of %s, and whether it passes as stored", kind, watch.Control.Position)
		ask(len(watch.Decoys) > 0, "which %s decoys are dropped, as the API server refuses them or defaulting makes them match", kind)
		ask(watch.Change.Path == "", "which field of the %s can be edited; `change` names one", kind)
		ask(watch.Change.Path != "", "whether %s of the %s can be edited", watch.Change.Path, kind)
		ask(watch.Ready != nil, "whether a %s reaches the state that `ready` describes", kind)
		ask(watch.LargeInput != "", "whether %s of the %s holds a large input", watch.LargeInput, kind)
	}
	for _, operator := range p.Programs() {
		ask(len(operator.Build) > 0, "whether the build of %s succeeds", operator.Name)
		ask(operator.InCluster(), "whether the images of %s can be had, and its pods start", operator.Name)
		ask(len(operator.PreInstall)+len(operator.PostInstall) > 0, "whether the install hooks of %s succeed", operator.Name)
	}
	for _, sample := range p.Operator.LeftToHooks {
		ask(true, "whether a pre-install hook defines the %s of %s, as a namespaced kind", sample.GetKind(), sample.Position)
	}
	if earlier := p.Operator.UpgradeFrom; earlier != nil {
		ask(true, "whether %s starts, and brings controls to their working state", earlier.Name)
	}
	ask(true, "whether %s starts, and reacts to the controls", p.Operator.Name)
	return questions
}
