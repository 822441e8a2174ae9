# shellcheck shell=bash
# For kops.sh, after shared.sh. The deployer runs kops with an almost empty environment, and adds what
# --env sets. A command line is open to every user of the machine, so no secret goes that way.

env_flags=()

refuse() {
  echo "kops.sh: $*" >&2
  exit 1
}

# pass_variables hands kops those of the named variables that are set.
pass_variables() {
  local name
  for name in "$@"; do
    case "${!name:-}" in
    "") ;;
    *,*) refuse "$name has a comma, at which the deployer would cut it" ;;
    *) env_flags+=("--env=$name=${!name}") ;;
    esac
  done
}

# refuse_variables takes what to do instead, and then the variables. Without them kops might act as someone else.
refuse_variables() {
  local name
  for name in "${@:2}"; do
    [ -z "${!name:-}" ] || refuse "$name cannot reach kops through the deployer; unset it, and $1"
  done
}

pass_aws_credentials() {
  refuse_variables "name a file with the token in AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE" AWS_CONTAINER_AUTHORIZATION_TOKEN
  refuse_variables "use a state store that the AWS credentials can reach" S3_ACCESS_KEY_ID S3_SECRET_ACCESS_KEY
  if [ -n "${AWS_ACCESS_KEY_ID:-}${AWS_SECRET_ACCESS_KEY:-}" ]; then
    write_aws_profile
  fi
  # The deployer itself passes on AWS_PROFILE, AWS_SHARED_CREDENTIALS_FILE, and the other two for containers.
  pass_variables AWS_CONFIG_FILE AWS_REGION AWS_DEFAULT_REGION AWS_DEFAULT_PROFILE AWS_CONTAINER_CREDENTIALS_RELATIVE_URI \
    AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE
}

# write_aws_profile puts the keys in the run's private folder, under a name to which the user's own config adds no role.
write_aws_profile() {
  if [ -z "${AWS_ACCESS_KEY_ID:-}" ] || [ -z "${AWS_SECRET_ACCESS_KEY:-}" ]; then
    refuse "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither"
  fi
  export AWS_PROFILE=handsoff-kubetest2 AWS_SHARED_CREDENTIALS_FILE="${private:?}/aws-credentials"
  {
    echo "[$AWS_PROFILE]"
    echo "aws_access_key_id = $AWS_ACCESS_KEY_ID"
    echo "aws_secret_access_key = $AWS_SECRET_ACCESS_KEY"
    [ -z "${AWS_SESSION_TOKEN:-}" ] || echo "aws_session_token = $AWS_SESSION_TOKEN"
  } >"$AWS_SHARED_CREDENTIALS_FILE"
}

pass_gce_credentials() {
  refuse_variables "name a credentials file in GOOGLE_APPLICATION_CREDENTIALS" GOOGLE_OAUTH_ACCESS_TOKEN CLOUDSDK_AUTH_ACCESS_TOKEN
  pass_variables GOOGLE_APPLICATION_CREDENTIALS
}
