import { expect, test } from "vitest";
import { checkedManifest } from "../../../core/manifest.js";
import { checkPodTypes } from "../../../core/resource/pod-types.js";

const pod = (spec) => ({ podTemplate: { spec } });
const container = (fields) => pod({ initContainers: [{ name: "a", ...fields }] });

test.for([
  [
    pod({ terminationGracePeriodSeconds: "30" }),
    /^podTemplate.spec.terminationGracePeriodSeconds: .*Remove the quotes/,
  ],
  [pod({ hostNetwork: "true" }), /hostNetwork: it is a string, and must be true or false. Remove the quotes/],
  [pod({ securityContext: { supplementalGroups: [1, "2"] } }), /supplementalGroups.1: it is a string/],
  [pod({ volumes: [{ secret: { defaultMode: "0400" } }] }), /volumes.0.secret.defaultMode: /],
  [pod({ nodeSelector: { spot: true } }), /nodeSelector.spot: it is a boolean.*Put it in quotes/],
  [pod({ tolerations: { key: "a" } }), /tolerations: it is a map, and must be a list/],
  [pod({ priority: 1.5 }), /priority: it is a fraction, and must be a whole number.$/],
  [container({ ports: [{ containerPort: "80" }], args: [1] }), /ports.0.containerPort: .*args.0: /],
  [{ env: [{ name: "PIN", value: 4711 }] }, /^env.0.value: it is a number, and must be a string. Put it in quotes.$/],
  [{ envFrom: [{ secretRef: { optional: "false" } }] }, /^envFrom.0.secretRef.optional: /],
  [{ resources: { limits: { cpu: true } } }, /^resources.limits.cpu: .*quantity/],
])("refuses %j", ([spec, message]) => {
  expect(() => checkedManifest({ name: "a" }, { schedule: "@daily", image: "a", ...spec })).toThrow(message);
});

test.for([
  container({ resources: { limits: { cpu: 0.5, memory: "1Gi" } } }),
  container({ livenessProbe: { httpGet: { port: 80 } }, startupProbe: { tcpSocket: { port: "http" } } }),
  pod({ volumes: [{ emptyDir: { sizeLimit: 1000 } }], overhead: { cpu: 1 } }),
  pod({ fieldOfTheFuture: 1, constructor: 1, affinity: null }),
  { payload: { env: 1 } },
])("accepts %j", (spec) => {
  expect(() => checkPodTypes(spec)).not.toThrow();
});

const limiting = (memory) => () => checkPodTypes({ resources: { limits: { memory } } });

test.for(["1GB", "1gi", "1K", "1ki", "1 Gi", "1,5Gi", "1.2.3", "1e", "1e1.5", "lots", ""])(
  "%j is no quantity",
  (text) => expect(limiting(text)).toThrow(/^resources.limits.memory: .*quantity.*suffix/),
);

test.for(["1", "1G", "1.5Gi", ".5", "1.G", "+100m", "5u", "5n", "1k", "1E", "1Ei", "12e6", "1E-3", " 1Mi "])(
  "%j is a quantity",
  (text) => expect(limiting(text)).not.toThrow(),
);
