package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.pools.canary.Attempt;
import dev.slipway.pools.plan.Goal;
import dev.slipway.pools.plan.Revision;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a pool's goal of its spec, its templates and the step of its Rollout. */
final class Goals {
  private final Snapshot<MachinePoolSpec, MachinePoolStatus> pool;
  private final Map<String, MachineTemplateSpec> templates;
  private final Revision.Base base;

  Goals(
      Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
      Map<String, MachineTemplateSpec> templates,
      Revision.Base base) {
    this.pool = pool;
    this.templates = templates;
    this.base = base;
  }

  /** The version of a Rollout's members. It yields to one of the user's with that name. */
  static String canaryVersion(MachinePoolSpec spec) {
    return Stream.iterate(1, number -> number + 1)
        .map(number -> number == 1 ? "canary" : "canary-" + number)
        .filter(
            name -> !spec.versions().containsKey(name) && !name.equals(spec.defaultVersionName()))
        .findFirst()
        .orElseThrow();
  }

  Revision revision(String template) {
    return Revision.of(
        template, requireNonNull(templates.get(template)), base, pool.spec().allInstancesConfig());
  }

  /** The canaries come out of the default version's members. */
  Goal of(int size, String defaultTemplate, @Nullable Attempt attempt) {
    MachinePoolSpec spec = pool.spec();
    List<Goal.Version> versions = new ArrayList<>();
    new TreeMap<>(spec.versions())
        .forEach(
            (name, version) ->
                versions.add(
                    new Goal.Version(
                        name, revision(version.instanceTemplate()), version.targetSize())));
    versions.add(new Goal.Version(spec.defaultVersionName(), revision(defaultTemplate), null));
    if (attempt != null) {
      int rest = requireNonNull(goal(size, versions).quotas().get(spec.defaultVersionName()));
      versions.add(
          versions.size() - 1,
          new Goal.Version(
              canaryVersion(spec),
              revision(attempt.template()),
              FixedOrPercent.fixed(attempt.canaries(size, rest))));
    }
    return goal(size, versions);
  }

  private Goal goal(int size, List<Goal.Version> versions) {
    return new Goal(pool.key().namespace(), pool.name(), pool.spec(), size, List.copyOf(versions));
  }
}
