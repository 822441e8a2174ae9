package test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// kopsDeployer stands in for kubetest2-kops. It says which buckets the real one would publish or delete,
// and what kops would find in its environment.
const kopsDeployer = `
echo "arguments: $*"
for argument; do
  case $argument in
  --cloud-provider=*) cloud=${argument#*=} ;;
  --gcp-project=*) project=${argument#*=} ;;
  --env=*) echo "kops has ${argument#*=}" ;;
  esac
done
echo "uses ${KOPS_STATE_STORE:-its own store}"
if [ "$cloud" = aws ]; then
  [ -v KOPS_DISCOVERY_STORE ] || echo "makes a public bucket"
  echo "discovery store: [$KOPS_DISCOVERY_STORE]"
  [ -z "$AWS_SHARED_CREDENTIALS_FILE" ] || grep -F -A3 "[$AWS_PROFILE]" "$AWS_SHARED_CREDENTIALS_FILE"
elif [ -z "$project" ] || [ -z "$KOPS_STATE_STORE" ] || [ -z "$KOPS_STAGING_BUCKET" ]; then
  echo "deletes ${KOPS_STATE_STORE:-its own store} and ${KOPS_STAGING_BUCKET:-its own staging bucket}"
fi`

// kopsScript runs kops.sh with no cloud variables but the given ones, and returns its output.
func kopsScript(t *testing.T, wantCode int, cloud string, variables ...string) string {
	r := prepare(t, "").withScript(map[string]string{"go": "", "kubetest2": kopsDeployer}, "kubetest2/kops.sh", cloud)
	r.Env = slices.DeleteFunc(r.Env, func(variable string) bool {
		return !strings.HasPrefix(variable, "PATH=") && !strings.HasPrefix(variable, "TMPDIR=")
	})
	r.Env = slices.Concat(r.Env, variables, []string{"HANDSOFF_KOPS_ADMIN_ACCESS=203.0.113.7/32"})
	return r.finish(wantCode).output.String()
}

func TestTheKopsScriptLetsTheDeployerDeleteNoBucketOfTheUsers(t *testing.T) {
	t.Parallel()
	const project, store, staging = "HANDSOFF_KOPS_PROJECT=p-7", "KOPS_STATE_STORE=gs://mine", "KOPS_STAGING_BUCKET=gs://mine-too"
	g := NewWithT(t)
	for _, variables := range [][]string{{project, store}, {project, store, staging}} {
		g.Expect(kopsScript(t, 0, "gce", variables...)).To(And(ContainSubstring("uses gs://mine\n"), Not(ContainSubstring("deletes"))))
	}
	for _, variables := range [][]string{{}, {project}, {store}, {staging}, {store, staging}, {project, staging}} {
		output := kopsScript(t, 0, "gce", variables...)
		g.Expect(output).To(ContainSubstring("deletes its own store and its own staging bucket"), "%v", variables)
		g.Expect(strings.Contains(output, "KOPS_STATE_STORE is not used")).To(Equal(slices.Contains(variables, store)), "%v", variables)
	}
}

func TestTheKopsScriptMakesNoPublicBucket(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	g.Expect(kopsScript(t, 0, "aws", "KOPS_STATE_STORE=s3://mine")).To(And(ContainSubstring("uses s3://mine"), Not(ContainSubstring("public"))))
	g.Expect(kopsScript(t, 0, "aws", "KOPS_DISCOVERY_STORE=s3://oidc")).To(ContainSubstring("discovery store: [s3://oidc]"))
}

func TestTheKopsScriptPassesCredentialsOnOrRefusesThem(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	output := kopsScript(t, 0, "aws", "AWS_ACCESS_KEY_ID=made-up-id", "AWS_SECRET_ACCESS_KEY=made-up-key", "AWS_SESSION_TOKEN=made-up-token")
	g.Expect(output).To(HaveSuffix("aws_access_key_id = made-up-id\naws_secret_access_key = made-up-key\naws_session_token = made-up-token\n"))
	g.Expect(output).NotTo(MatchRegexp("arguments: .*made-up"))
	g.Expect(kopsScript(t, 0, "aws", "AWS_WEB_IDENTITY_TOKEN_FILE=/token")).To(ContainSubstring("kops has AWS_WEB_IDENTITY_TOKEN_FILE=/token"))
	g.Expect(kopsScript(t, 0, "gce", "GOOGLE_APPLICATION_CREDENTIALS=/key")).To(ContainSubstring("kops has GOOGLE_APPLICATION_CREDENTIALS=/key"))

	for _, refused := range []struct{ cloud, variable, message string }{
		{"aws", "AWS_ACCESS_KEY_ID=made-up", "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"},
		{"aws", "AWS_CONTAINER_AUTHORIZATION_TOKEN=made-up", "AWS_CONTAINER_AUTHORIZATION_TOKEN cannot reach kops"},
		{"gce", "CLOUDSDK_AUTH_ACCESS_TOKEN=made-up", "CLOUDSDK_AUTH_ACCESS_TOKEN cannot reach kops"},
		{"gce", "GOOGLE_APPLICATION_CREDENTIALS=/a,b", "has a comma"},
		{"gcp", "HANDSOFF_KOPS_PROJECT=p-7", "write aws or gce"},
	} {
		g.Expect(kopsScript(t, 1, refused.cloud, refused.variable)).To(And(
			ContainSubstring(refused.message), Not(ContainSubstring("made-up")), Not(ContainSubstring("arguments:"))))
	}
}
