package dev.slipway.addons.release;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.preview.Preview;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The objects of a chart's {@code crds/} folders. Helm installs them, and never upgrades them. */
record CrdFolder(
    TargetCluster target,
    TrackedItem tracked,
    List<RenderedObject> crds,
    AddonSetSpec.@Nullable Crds policy) {

  List<Preview.Change> changes() {
    return outdated().stream()
        .map(this::nameOf)
        .map(
            name ->
                new Preview.Change(
                    target.id(name).ref(),
                    target.read(name).isPresent() ? Preview.Impact.UPDATE : Preview.Impact.CREATE,
                    "it is in crds/, and goes first",
                    null))
        .toList();
  }

  boolean contains(ObjectName object) {
    return crds.stream().anyMatch(crd -> target.id(nameOf(crd)).equals(target.id(object)));
  }

  /** Why a CRD of the chart's {@code crds/} cannot be upgraded; empty if all can. */
  Optional<String> storedVersionDropped() {
    for (RenderedObject crd : crds) {
      Set<String> versions =
          crd.content()
              .at("/spec/versions")
              .valueStream()
              .map(version -> version.path("name").asText())
              .collect(toSet());
      Optional<String> dropped =
          target.read(nameOf(crd)).filter(this::mayUpgrade).stream()
              .flatMap(live -> live.at("/status/storedVersions").valueStream())
              .map(JsonNode::asText)
              .filter(version -> !versions.contains(version))
              .findFirst();
      if (dropped.isPresent()) {
        return Optional.of(
            target.describe(nameOf(crd))
                + " may have objects stored as "
                + dropped.get()
                + ", which the chart's version of it drops");
      }
    }
    return Optional.empty();
  }

  /** Applies the outdated CRDs. Returns one that is not established yet, if there is one. */
  Optional<ObjectName> upgrade(Runnable beforeWriting) {
    for (RenderedObject crd : outdated()) {
      beforeWriting.run();
      target.writer(FieldManager.HELM).apply(desiredObject(crd));
    }
    return crds.stream()
        .map(this::nameOf)
        .filter(
            name ->
                policy != AddonSetSpec.Crds.SKIP
                    && name.id().isDefinition()
                    && target.read(name).filter(live -> Health.of(live).healthy()).isEmpty())
        .findFirst();
  }

  private List<RenderedObject> outdated() {
    return crds.stream().filter(crd -> nameOf(crd).id().isDefinition() && isOutdated(crd)).toList();
  }

  private boolean isOutdated(RenderedObject crd) {
    ObjectNode live = target.read(nameOf(crd)).orElse(null);
    if (live == null) {
      return policy != AddonSetSpec.Crds.SKIP;
    }
    return mayUpgrade(live) && target.writer(FieldManager.HELM).differs(desiredObject(crd), live);
  }

  private boolean mayUpgrade(JsonNode crd) {
    return (policy == null || policy == AddonSetSpec.Crds.UPGRADE)
        && tracked.storageIn(target).mayManage(crd)
        && !SyncOption.SKIP.isIn(crd);
  }

  private DesiredObject desiredObject(RenderedObject crd) {
    return target.desiredObject(nameOf(crd), crd.content());
  }

  private ObjectName nameOf(RenderedObject crd) {
    return ObjectName.of(crd.content(), tracked.namespace);
  }
}
