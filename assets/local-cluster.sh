#!/usr/bin/env bash
# Runs a throwaway Kubernetes API server on 127.0.0.1 until Ctrl-C, and writes local.kubeconfig for it.
# It has no nodes and no controllers, which CRDs do not need.
#
# etcd, kube-apiserver and kubectl come from PATH, or from envtest's folder in KUBEBUILDER_ASSETS.
# It takes the three ports in LOCAL_CLUSTER_PORTS.
set -euo pipefail

PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH
for program in etcd kube-apiserver kubectl openssl; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH. The tutorial says how to install it." >&2; exit 1; }
done

ports=${LOCAL_CLUSTER_PORTS:-16443 16444 16445}
read -r port etcd_port peer_port <<<"$ports"
etcd=http://127.0.0.1:$etcd_port
peer=http://127.0.0.1:$peer_port
kubeconfig=$PWD/local.kubeconfig
state=$(mktemp -d)
token=$(openssl rand -hex 16)

stop() {
  # The data is thrown away, so nothing needs an orderly end.
  jobs -p | xargs kill -9 2>/dev/null || true
  wait 2>/dev/null
  ! grep -qs "$token" "$kubeconfig" || rm "$kubeconfig"
  rm -rf "$state"
}
trap stop EXIT
trap 'exit 0' INT TERM

openssl genrsa -out "$state/accounts.key" 2048 2>/dev/null
echo "$token,admin,admin,system:masters" >"$state/tokens.csv"
cat >"$state/kubeconfig" <<CONFIG
apiVersion: v1
kind: Config
clusters: [{ name: local, cluster: { server: "https://127.0.0.1:$port", certificate-authority: "$state/apiserver.crt" } }]
users: [{ name: admin, user: { token: "$token" } }]
contexts: [{ name: local, context: { cluster: local, user: admin } }]
current-context: local
CONFIG

etcd --data-dir "$state/etcd" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
  --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer" >"$state/etcd.log" 2>&1 &
kube-apiserver --etcd-servers "$etcd" --cert-dir "$state" --bind-address 127.0.0.1 --secure-port "$port" \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
  --token-auth-file "$state/tokens.csv" --authorization-mode RBAC --service-account-issuer https://kubernetes.default.svc \
  --service-account-key-file "$state/accounts.key" --service-account-signing-key-file "$state/accounts.key" \
  >"$state/apiserver.log" 2>&1 &

both_run() { [ "$(jobs -pr | wc -l)" -eq 2 ]; }
fail() {
  tail -n 3 "$state"/*.log >&2
  echo "The API server or etcd has stopped. If one of the ports \"$ports\" is taken, give others in LOCAL_CLUSTER_PORTS." >&2
  exit 1
}

until kubectl --kubeconfig "$state/kubeconfig" --request-timeout 2s get --raw /api/v1/namespaces/default >/dev/null 2>&1; do
  both_run || fail
  sleep 0.5
done
install -m 600 "$state/kubeconfig" "$kubeconfig"
echo "The API server is ready. In another terminal: export KUBECONFIG=\$PWD/local.kubeconfig"
while both_run; do sleep 1; done
fail
