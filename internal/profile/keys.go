package profile

// key is what the schema says about one key, beyond its type.
type key struct {
	says     string
	required bool
	oneOf    []string
	pattern  string
	minimum  int
	// within replaces entries for the keys of this one's value, where its type also serves another key.
	within map[string]key
	// absent is for an entry of within: the key is refused there.
	absent bool
	// partial says that the value takes the keys that it lacks from elsewhere.
	partial bool
}

// keys has an entry for each key, under the name of the type that declares it.
// After a change here or to those types: go test ./internal/profile -run TestTheSchemaFile -update
var keys = map[string]key{
	"spec.apiVersion": {says: "The version of this format. handsoff/v1, or none, is read as handsoff/v2.", oneOf: apiVersions},
	"spec.kind":       {says: "The kind of this file.", oneOf: []string{"Profile"}},
	"spec.name":       {says: "The operator's name in messages and reports."},
	"spec.cluster":    {says: "Where the operator runs."},
	"spec.operator":   {says: "How to run the operator under test: a command, one of manifests, kustomize and helm, or both.", required: true},
	"spec.neighbours": {says: "Operators that run beside it for the whole run. Their writes are never findings.", within: map[string]key{
		"name": {says: "Its name in messages and logs. The default is neighbour-1, and so on."},

		"upgradeFrom": {absent: true},
	}},
	"spec.setup":      {says: "Files or folders that are applied first, such as CRDs. Paths are relative to the profile."},
	"spec.bystanders": {says: "Output of `kubectl get ... -o yaml` or `-o json`, loaded before the operator starts."},
	"spec.watches":    {says: "The kinds that the operator acts on, each with a sample and a filter.", required: true},
	"spec.pods":       {says: "What a program in the operator's pods would do, for the simulated node to do in its place."},
	"spec.allow":      {says: "Writes that are permitted to objects which are no concern of any watch."},
	"spec.refusals": {says: "Requests that RBAC is meant to refuse, written as `allow` entries are.", within: map[string]key{
		"verbs":  {says: "The verbs that may be refused. The default is all."},
		"reason": {says: "Why the operator asks all the same. The reports show this."},
	}},
	"spec.limits":  {says: "How large a write may be, and how long a run waits."},
	"spec.skip":    {says: "Checks that are not run, each with a reason."},
	"spec.waivers": {says: "Findings that are meant, each with a reason. A finding prints its entry."},
	"spec.failOn":  {says: "Checks and families whose warnings fail the run."},

	"Waiver.check":          {says: "A check's id, such as size/growth, or a family. Commas separate several.", required: true},
	"Waiver.verbs":          {says: "The verbs that it covers. The default is all.", oneOf: waiverVerbs},
	"Waiver.kind":           {says: "The kind of the object, such as StatefulSet. The default is any."},
	"Waiver.kinds":          {says: "Several kinds, in place of `kind`."},
	"Waiver.subresource":    {says: "Such as status, or * for any. The default is the object itself."},
	"Waiver.target":         {says: "What the object is to the operator. The default is any.", oneOf: targets},
	"Waiver.roles":          {says: "Whose sample, companion, child or Event it is. The default is any.", oneOf: roles},
	"Waiver.fields":         {says: "JSON pointers to the fields that it covers, with all below them. * stands for any text in a key. The default is all."},
	"Waiver.changesNothing": {says: "Covers only writes that change nothing."},
	"Waiver.details":        {says: "As the finding prints them, such as the clause that excludes a decoy, or an Event's reason. The default is any."},
	"Waiver.upTo":           {says: "The largest size in bytes, or count, that it covers. An entry that has one covers no loop. The default is any."},
	"Waiver.warningOnly":    {says: "Covers only what the rule warns of, and no failure."},
	"Waiver.reason":         {says: "Why this is meant. The reports show it.", required: true},

	"Cluster.provider":      {says: "The source of the cluster. The default is local for a command, else kind.", oneOf: providers},
	"Cluster.version":       {says: `The Kubernetes version, such as "1.34" or "1.34.1".`, pattern: "^v?" + KubernetesVersion.String()[1:]},
	"Cluster.config":        {says: "For kind and kops: a kind config or a kops spec."},
	"Cluster.image":         {says: "For kind: the node image."},
	"Cluster.reuse":         {says: "For kind: the name of a cluster to run in, which is left as it was."},
	"Cluster.kubeconfig":    {says: "For existing: the cluster's kubeconfig. Your current one is never used unasked."},
	"Cluster.context":       {says: "For existing: a context in that kubeconfig. The default is its current one."},
	"Cluster.registry":      {says: "For kops and existing: a host and a path to push the recorder's image to."},
	"Cluster.recorderImage": {says: "An image of this same handsoff, in place of the one that it builds."},
	"Cluster.controllers":   {says: "For local: more controllers of kube-controller-manager to run, such as deployment. A - in front leaves one out."},
	"Cluster.node":          {says: "For local: whether a simulated node runs pods. The default is simulated.", oneOf: []string{"simulated", "none"}},
	"Cluster.otherWriters":  {says: "Field managers that may change a decoy's metadata in a cluster with no audit log."},

	"operatorSpec.name":      {says: "Its name in messages and logs. The default is the profile's name."},
	"operatorSpec.build":     {says: "A command that runs once first, while the cluster starts."},
	"operatorSpec.command":   {says: "The program and its arguments; no shell runs it. $(KUBECONFIG), $(PORT), $(WEBHOOK_PORT) and $(WEBHOOK_CERT_DIR) are filled in."},
	"operatorSpec.manifests": {says: "Files or folders with what the operator ships. With no command, it runs in pods."},
	"operatorSpec.kustomize": {says: "A folder with the kustomization that the operator ships. With no command, it runs in pods."},
	"operatorSpec.helm":      {says: "The chart that the operator ships: its path, or a mapping. With no command, it runs in pods."},
	"operatorSpec.namespace": {says: "The namespace of shipped objects that name none, and of the release."},
	"operatorSpec.images":    {says: "For pods: images to replace. A key is an image, its repository, the last part of that, or a container's name."},
	"operatorSpec.env":       {says: "Environment variables for the command, or for every container."},
	"operatorSpec.rbac":      {says: "For a command with no manifests: files or folders with its roles and ServiceAccount. The default is cluster-admin."},
	"operatorSpec.workload":  {says: "The shipped workload that the command replaces, if there are several. A neighbour may name one of the operator's."},
	"operatorSpec.container": {says: "The container that the command replaces. The default is the pod's default one, else manager, else the first."},
	"operatorSpec.webhooks":  {says: "False leaves out the shipped webhooks that the command would serve."},

	"operatorSpec.clock":           {says: "With real, the operator's clock is never moved. The default moves it where that is possible and safe.", oneOf: []string{realClock}},
	"operatorSpec.inClusterConfig": {says: "Whether a command also gets a pod's in-cluster config. The default is true."},
	"operatorSpec.upgradeFrom": {
		says:    "An earlier release, which makes objects for this one to take over. Most keys that it leaves out are the operator's.",
		partial: true,
		within: map[string]key{
			"name":        {says: "Its name in messages and logs. The default is the operator's, with -earlier."},
			"env":         {says: "Environment variables, in place of all the operator's. The default is the operator's."},
			"upgradeFrom": {absent: true},
		},
	},

	"helmSpec.chart":   {says: "A chart's folder or archive.", required: true},
	"helmSpec.release": {says: "The release's name. The default is the operator's."},
	"helmSpec.values":  {says: "Files of values. A later one wins."},
	"helmSpec.set":     {says: "Single values by dotted keys, such as image.tag. They win over the files."},

	"watchSpec.sample":     {says: "A file with an object that the operator acts on. Further documents in it are companions.", required: true},
	"watchSpec.filter":     {says: "What the operator claims to confine itself to. An object matches when every clause holds."},
	"watchSpec.excluded":   {says: "Files with decoys of your own, beside the derived ones."},
	"watchSpec.change":     {says: "The field to edit: a JSON pointer, or a path with values.", pattern: "^/."},
	"watchSpec.fields":     {says: "Values for the fields that --deep tries, and fields that it is to leave out."},
	"watchSpec.ready":      {says: "When a control is in its working state: a CEL expression over `object`. The default goes by its status."},
	"watchSpec.largeInput": {says: "A JSON pointer to a text field that may hold bulk."},
	"watchSpec.passive":    {says: "True for an operator that only reads."},
	"watchSpec.heartbeats": {says: "Fields that the operator rewrites on a timer."},
	"watchSpec.owns":       {says: "Resources of children whose every field is the operator's, such as deployments.apps."},
	"watchSpec.limits":     {says: "Limits for this watch. They win over the profile's."},

	"watchSpec.labelCompanions": {says: "True if the operator filters what a sample refers to as well. Each companion then gets its copy's value of the filter's labels."},

	"Agent.selector":    {says: "Which pods, by their labels in kubectl's selector syntax. The default is all."},
	"Agent.annotations": {says: "Annotations that a running pod gets."},
	"Agent.labels":      {says: "Labels that a running pod gets."},
	"Agent.conditions":  {says: "Types of conditions that become true, such as a readiness gate."},
	"Agent.exec":        {says: "Answers to commands. The first that fits is given. Any other command succeeds with no output."},
	"Agent.log":         {says: "The log of each container."},
	"Value.text":        {says: "The value. $(POD_NAME), $(POD_NAMESPACE) and $(POD_IP) are filled in."},
	"Value.file":        {says: "In place of a text: the path of a file that the pod mounts from a ConfigMap or a Secret."},
	"Value.field":       {says: "A JSON pointer into that file, if it is JSON or YAML."},
	"Answer.contains":   {says: "A part of the command, whose words are joined by spaces. The default fits any."},
	"Answer.output":     {says: "What it prints."},
	"Answer.exitCode":   {says: "Its exit code. The default is 0."},

	"changeSpec.path":   {says: "A JSON pointer to the field, such as /spec/replicas.", required: true},
	"changeSpec.values": {says: "Two or more values, which the edits take in turn."},

	"fieldSpec.path":   {says: "A JSON pointer to the field, such as /spec/version.", required: true},
	"fieldSpec.values": {says: "The values to try, in place of those that handsoff would choose."},
	"fieldSpec.skip":   {says: "Why the field, and all below it, is not tried. The reports show this."},

	"readySpec.expression":  {says: "A CEL expression over `object`."},
	"readySpec.unreachable": {says: "Why no control can reach its working state here. The reports show this."},

	"Spec.labels":            {says: "Labels, in kubectl's selector syntax or as a map."},
	"Spec.annotations":       {says: "Annotations, in kubectl's selector syntax or as a map."},
	"Spec.fields":            {says: "Fields by dotted paths, such as spec.ingressClassName=nginx, in selector syntax or as a map."},
	"Spec.namespaces":        {says: "Namespaces that match: names, or globs with * and ?."},
	"Spec.excludeNamespaces": {says: "Namespaces that do not match: names, or globs with * and ?."},
	"Spec.namespaceLabels":   {says: "Labels of the object's namespace, in kubectl's selector syntax or as a map."},
	"Spec.names":             {says: "Names that match, or globs with * and ?."},
	"Spec.anyOf":             {says: "Filters of which at least one must hold."},
	"Spec.expression":        {says: "A CEL expression over `object`. Its decoys come from `excluded`."},

	"Heartbeat.path":   {says: "A JSON pointer to the field, such as /status/lastSync.", required: true},
	"Heartbeat.every":  {says: "How often it is rewritten, such as 10s.", required: true},
	"Heartbeat.reason": {says: "Why it is rewritten. The reports show this."},

	"Owned.resource": {says: "A resource in the lower-case plural, such as deployments.apps.", required: true},
	"Owned.reason":   {says: "Why no other writer may change these. The reports show this."},

	"Allow.resource":    {says: "A resource in the lower-case plural, such as namespaces or deployments.apps.", required: true, pattern: "^[^A-Z/]+$"},
	"Allow.group":       {says: "A glob for the API group. The default is any."},
	"Allow.subresource": {says: "A glob for the subresource. The default is any."},
	"Allow.namespace":   {says: "A glob for the namespace. The default is any."},
	"Allow.name":        {says: "A glob for the name. The default is any."},
	"Allow.verbs":       {says: "The verbs that are permitted; patch includes apply. The default is all.", oneOf: writeVerbs},
	"Allow.reason":      {says: "Why the operator needs this."},

	"Sizes.patchBytes":       {says: "The most for one PATCH body, as sent. The default is 32Ki."},
	"Sizes.updateBytes":      {says: "The most for one create, update or apply body, as sent. The default is 256Ki."},
	"Sizes.annotationBytes":  {says: "The most for the operator's annotations on one object. The default is 64Ki."},
	"Limits.resources":       {says: "Sizes for single resources, by names such as deployments.apps."},
	"Limits.edits":           {says: "The length of the series in size/growth. The default is 30.", minimum: minEdits},
	"Limits.writesPerChange": {says: "The most writes to one object that one change may draw. The default is 20."},
	"Limits.eventsPerChange": {says: "The most Events that one change may draw. The default is 20."},
	"runLimits.idle":         {says: "How much of the operator's time passes at the end, where its clock can be moved. The default is 168h."},
	"Limits.window":          {says: "How long to watch for late writes, before the restart and after it. The default is 5s."},
	"Limits.timeout":         {says: "The wait for each piece of evidence. The default is 60s."},
	"runLimits.run":          {says: "The most time for a whole run, which then ends as inconclusive. The default is 45m, or more with deep checks or a slow pace."},

	"Skip.check":  {says: "A check's id, such as size/growth, or a family.", required: true},
	"Skip.reason": {says: "Why it is skipped. The reports show this.", required: true},
}
