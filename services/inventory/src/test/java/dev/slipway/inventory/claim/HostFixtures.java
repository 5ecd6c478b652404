package dev.slipway.inventory.claim;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;

/** BareMetalHosts and claims for tests. */
final class HostFixtures {
  static final Image IMAGE =
      new Image(
          "http://images.example.com/a.raw", "abc", Image.ChecksumType.SHA256, Image.Format.RAW);
  static final HostSelector ANY = HostSelector.ANY;

  static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: baremetalhosts.metal3.io}
      spec:
        group: metal3.io
        scope: Namespaced
        names: {kind: BareMetalHost, plural: baremetalhosts}
        versions:
          - name: v1alpha1
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      """;

  private HostFixtures() {}

  static ObjectNode available(String name, int cpus) {
    return (ObjectNode)
        Documents.read(
                """
        apiVersion: metal3.io/v1alpha1
        kind: BareMetalHost
        metadata: {name: %s, namespace: default, labels: {rack: a}}
        spec: {online: false, automatedCleaningMode: disabled}
        status:
          provisioning: {state: available}
          hardware: {cpu: {count: %s}, ramMebibytes: 8192, nics: [{ip: 10.0.0.1}]}
        """
                    .formatted(name, cpus))
            .get(0)
            .content();
  }

  /** The runs of a claim that has no progress yet. */
  static TestRun<HostClaimSpec, HostClaimStatus, HostBinding> runsOf(HostClaim claim) {
    TestResources resources = new TestResources();
    Metadata metadata = TestResources.metadata(claim.key().namespace(), claim.key().name());
    resources.put(Kinds.HOST_CLAIM, metadata.withUid(claim.uid()), claim.spec());
    return new TestRun<>(
        resources,
        Kinds.HOST_CLAIM,
        HostBinding.class,
        claim.key().namespace(),
        claim.key().name());
  }

  static HostClaim claim(String name, String uid, HostSelector selector) {
    return new HostClaim(
        Kinds.HOST_CLAIM.key("default", name),
        uid,
        new HostClaimSpec("edge", null, selector, IMAGE, "config"));
  }
}
