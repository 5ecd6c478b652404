package dev.slipway.promotion.fleet;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Kind;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import dev.slipway.model.preview.Preview;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes a Fleet's releases through its stages, by writing ordinary Applications and AddonSets. */
@Singleton
public class FleetController implements Controller<FleetSpec, FleetStatus, FleetProgress> {
  private final ContentCache contents = new ContentCache();

  @Override
  public String service() {
    return "promotion";
  }

  @Override
  public Kind<FleetSpec, FleetStatus> kind() {
    return Kinds.FLEET;
  }

  @Override
  public Class<FleetProgress> progressType() {
    return FleetProgress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(
        Kinds.CLUSTER,
        Kinds.EXTERNAL_CLUSTER,
        Kinds.ADDON_SET,
        Kinds.APPLICATION,
        Kinds.FLEET_SOURCE,
        Kinds.ROLLOUT,
        Kinds.PROMOTION_POLICY);
  }

  @Override
  public Set<Action.Verb> verbs() {
    return FleetActions.VERBS;
  }

  /**
   * With an old progress it would give clusters an old release. With none it starts at the first
   * stage.
   */
  @Override
  public boolean rebuildsProgress() {
    return true;
  }

  @Override
  public Report reconcile(Run<FleetSpec, FleetStatus, FleetProgress> run) {
    return reconcile(run, Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }

  Report reconcile(Run<FleetSpec, FleetStatus, FleetProgress> run, Instant now) {
    FleetProgress stored = run.progress().orElse(FleetProgress.NONE);
    FleetProgress before = run.syncRequested() ? stored.withSyncs(stored.syncs() + 1) : stored;
    FleetReader reader = new FleetReader(run, run.metadata(), run.spec());
    List<FleetCluster> clusters = reader.clusters(now);
    FleetTemplate template = run.spec().template();
    String digest = Digests.of(template);
    Map<String, FleetSourceSpec> wanted =
        FleetSources.of(
            clusters.stream()
                .map(
                    cluster ->
                        contents.unpinned(template, digest, cluster.name(), cluster.inputsFrom(0))),
            before.syncs());
    SourceRevisions revisions = SourceRevisions.request(run, wanted, reader.sources());
    int firstRelease =
        run.resource().details().stream()
                .flatMap(status -> status.releases().stream())
                .mapToInt(FleetStatus.Release::number)
                .max()
                .orElse(0)
            + 1;
    FleetObservation seen =
        reader
            .observe(clusters, revisions.pins(), firstRelease, now)
            .with()
            .refusals(run.refusedChildren())
            .actions(run.actions())
            .approvedDigest(run.approvedDigest())
            .build();

    FleetPlan plan = FleetPlanner.plan(before, seen, contents);

    plan.refusals().forEach(run::refuse);
    Report report = FleetReports.of(seen, plan, revisions.trouble());
    FleetProgress next = FleetReports.record(run, plan);
    if (!next.equals(stored)) {
      run.noteProgress(next);
    }
    // Last, so that a run that throws requests nothing that its progress does not have.
    plan.writes().forEach(run::request);
    plan.deletions().forEach(child -> run.requestDeletion(child.kind(), child.name()));
    Set<String> onTrial =
        next.stages().values().stream()
            .filter(stage -> stage.trial() != null && stage.trial().begun())
            .flatMap(stage -> Stream.ofNullable(stage.rollout()))
            .collect(toSet());
    StageRollouts.request(run, plan.rollouts(), onTrial, reader.rollouts());
    return plan.wakeAt()
        .map(time -> report.recheckAfter(Duration.between(now, time)))
        .orElse(report);
  }

  /** The gateway has marked the children, and keeps the Fleet until they have gone. */
  @Override
  public Report cleanUp(Run<FleetSpec, FleetStatus, FleetProgress> run) {
    List<FleetChild> left =
        new FleetReader(run, run.metadata(), run.spec())
            .children().values().stream().flatMap(List::stream).toList();
    return left.isEmpty()
        ? Report.deleted()
        : Report.waiting(
            Status.DELETING,
            FleetReason.WAITING_FOR_DELETION.because(
                "Children still to go: "
                    + Excerpts.list(left.stream().map(FleetChild::name).sorted().toList(), 3),
                run.key().name()));
  }

  @Override
  public List<Preview.Change> preview(Proposal<FleetSpec, FleetStatus, FleetProgress> proposal) {
    return FleetPreview.of(proposal, contents, Instant.now());
  }
}
