package local

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// startEtcd embeds etcd, as the packaged ones are too old for the API server's watch cache.
// It has no authentication, so it listens only on sockets in the private folder.
func (c *Cluster) startEtcd(ctx context.Context) (endpoint string, err error) {
	socket := func(name string) []url.URL { return []url.URL{{Scheme: "unix", Path: filepath.Join(c.host.Dir, name)}} }

	config := embed.NewConfig()
	config.Dir = filepath.Join(c.host.Dir, "etcd")
	config.ListenClientUrls, config.AdvertiseClientUrls = socket("etcd.sock"), socket("etcd.sock")
	config.ListenPeerUrls, config.AdvertisePeerUrls = socket("peer.sock"), socket("peer.sock")
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.UnsafeNoFsync, config.EnableGRPCGateway = true, false
	// A single member need not wait long to elect itself.
	config.TickMs, config.ElectionMs = 10, 100
	// It has no follower to keep entries for, and an operator may write a megabyte in each.
	config.SnapshotCatchUpEntries = 1
	// Such an operator would soon fill the default, and the run would end as the cluster's failure.
	config.QuotaBackendBytes = 8 << 30
	// gRPC's keepalive goes by the time of day. After Clock.Rewind it ends a connection that is 40 s old, so only watches, which resume, may use one.
	config.GRPCAdditionalServerOptions = []grpc.ServerOption{grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 30 * time.Second})}
	// It logs stack traces on a clean stop, and the API server reports whatever goes wrong.
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())

	if c.etcd, err = embed.StartEtcd(config); err != nil {
		return "", fmt.Errorf("starting etcd: %w", err)
	}
	select {
	case <-c.etcd.Server.ReadyNotify():
		// This is relative to the API server's working folder, as old versions take no absolute path.
		return "unix://etcd.sock", nil
	case err := <-c.etcd.Err():
		return "", fmt.Errorf("starting etcd: %w", err)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
