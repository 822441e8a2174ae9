// An operator on Kubernetes' JavaScript client. It keeps a hash of each labelled ConfigMap's data in an annotation.
// FAULT=marks-all has it annotate the others too, and FAULT=grows has it add a label for each change.
import { createHash } from 'node:crypto';
import * as k8s from '@kubernetes/client-node';

const HASH = 'demo/hash';
const fault = process.env.FAULT;

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const asMergePatch = k8s.setHeaderOptions('Content-Type', k8s.PatchStrategy.MergePatch);
const informer = k8s.makeInformer(config, '/api/v1/configmaps', () => core.listConfigMapForAllNamespaces());

// wantedHash is null for a ConfigMap that should have none.
function wantedHash({ metadata, data }) {
  if (metadata.labels?.['demo/managed'] !== 'true' && fault !== 'marks-all') {
    return null;
  }
  return createHash('sha256').update(JSON.stringify(data ?? {})).digest('hex').slice(0, 12);
}

async function reconcile(name, namespace) {
  const configMap = informer.get(name, namespace);
  if (!configMap) {
    return;
  }
  const hash = wantedHash(configMap);
  if (hash === (configMap.metadata.annotations?.[HASH] ?? null)) {
    return;
  }
  // With the resourceVersion, a patch that rests on a stale cache is refused.
  const metadata = { resourceVersion: configMap.metadata.resourceVersion, annotations: { [HASH]: hash } };
  if (fault === 'grows' && hash) {
    metadata.labels = { [`revision.demo/${hash}`]: 'seen' };
  }
  await core.patchNamespacedConfigMap({ name, namespace, body: { metadata } }, asMergePatch);
}

let queue = Promise.resolve();

function enqueue(configMap) {
  const { name, namespace } = configMap.metadata;
  queue = queue.then(() => reconcile(name, namespace)).catch((error) => {
    console.error(`${namespace}/${name}: ${error.code ?? error}`);
    setTimeout(enqueue, 200, configMap);
  });
}

informer.on('add', enqueue);
informer.on('update', enqueue);
informer.on('error', (error) => {
  console.error(`watch: ${error}`);
  setTimeout(() => informer.start(), 1000);
});
await informer.start();
