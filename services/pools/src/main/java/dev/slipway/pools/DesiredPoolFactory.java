package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.pools.canary.TemplateRollout;
import dev.slipway.pools.plan.DesiredPool;
import dev.slipway.pools.plan.DesiredPool.Version;
import dev.slipway.pools.plan.TemplateRevision;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the desired pool from its spec, its templates and the step of its Rollout. */
record DesiredPoolFactory(
    Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
    Map<String, MachineTemplateSpec> templates,
    TemplateRevision.Base base,
    Map<String, TemplateRevision> known) {

  /** The version name for a Rollout's canaries: canary, numbered if the spec uses that name. */
  static String canaryVersion(MachinePoolSpec spec) {
    return Stream.iterate(1, number -> number + 1)
        .map(number -> number == 1 ? "canary" : "canary-" + number)
        .filter(
            name -> !spec.versions().containsKey(name) && !name.equals(spec.defaultVersionName()))
        .findFirst()
        .orElseThrow();
  }

  TemplateRevision revision(String template) {
    return TemplateRevision.of(
        template,
        requireNonNull(templates.get(template)),
        base,
        pool.spec().allInstancesConfig(),
        known);
  }

  /** The canaries come out of the default version's members. */
  DesiredPool of(int size, String defaultTemplate, @Nullable TemplateRollout rollout) {
    MachinePoolSpec spec = pool.spec();
    List<Version> versions = new ArrayList<>();
    for (var entry : new TreeMap<>(spec.versions()).entrySet()) {
      TemplateRevision revision = revision(entry.getValue().instanceTemplate());
      versions.add(new Version(entry.getKey(), revision, entry.getValue().targetSize()));
    }
    versions.add(new Version(spec.defaultVersionName(), revision(defaultTemplate), null));
    if (rollout != null) {
      int rest = requireNonNull(desired(size, versions).quotas().get(spec.defaultVersionName()));
      FixedOrPercent share = FixedOrPercent.fixed(rollout.canaries(size, rest));
      Version canary = new Version(canaryVersion(spec), revision(rollout.template()), share);
      versions.add(versions.size() - 1, canary);
    }
    return desired(size, versions);
  }

  private DesiredPool desired(int size, List<Version> versions) {
    return new DesiredPool(
        pool.key().namespace(), pool.name(), pool.spec(), size, List.copyOf(versions));
  }
}
