package dev.slipway.addons.set;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.hostkey.HostKeyScans;
import dev.slipway.addons.release.Charts;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Secrets;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.process.TaskHandle;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Carries out passes over AddonSets, and keeps their watches in between. */
public final class Engine implements AutoCloseable {
  private static final Duration UNREACHABLE_RECHECK = Duration.ofSeconds(3);

  private final Workshop workshop;
  private final Map<ResourceKey, SetMemory> memories = new ConcurrentHashMap<>();

  public Engine(Helm helm, ManagementCluster management, boolean allowFiles) {
    this.workshop =
        new Workshop(
            helm, new Charts(helm, allowFiles), new HostKeyScans(), management, new ClusterViews());
  }

  /**
   * Moves the set's releases on as far as it can without waiting. One set has one pass at a time.
   */
  public Report pass(Assignment assignment, ClusterAccess access, Journal journal) {
    Progress progress = journal.read();
    try {
      if (access instanceof ClusterAccess.Granted granted) {
        progress.moveTo(granted.clusterUid());
      }
      progress.follow(assignment.wanted());
      if (assignment.sync()) {
        progress.syncPending = true;
        progress.startAfresh();
      }
      if (assignment.regenerate()) {
        progress.notes.stream().filter(Note::mayGenerate).forEach(note -> note.regenerate = true);
      }
      if (access instanceof ClusterAccess.Denied denied) {
        forget(assignment.key());
        return withoutCluster(assignment, denied, progress, journal);
      }
      return withCluster(assignment, (ClusterAccess.Granted) access, progress, journal);
    } finally {
      journal.note(progress);
    }
  }

  /** What passes over this assignment would change. It may run beside them. */
  public List<Preview.Change> preview(
      Assignment assignment, ClusterAccess access, Progress progress) {
    return new Forecast(
            assignment,
            progress,
            Secrets.of(workshop.management(), assignment.metadata().namespace()),
            workshop)
        .changes(access);
  }

  /** Stops the downloads and scans that are under way. */
  @Override
  public void close() {
    workshop.charts().close();
    workshop.scans().close();
    workshop.views().close();
  }

  /** Ends the set's watches, downloads and renderings. A helm that changes a release may finish. */
  public void forget(ResourceKey key) {
    SetMemory memory = memories.remove(key);
    if (memory != null) {
      memory.interest.close();
      workshop.views().leave(memory.cluster, memory.setUid);
      workshop.views().leave(SetMemory.MANAGEMENT, memory.setUid);
    }
  }

  private Report withCluster(
      Assignment assignment, ClusterAccess.Granted access, Progress progress, Journal journal) {
    String uid = assignment.metadata().uid();
    SetMemory known = memories.get(assignment.key());
    if (known != null && !known.setUid.equals(uid)) {
      forget(assignment.key());
    }
    SetMemory memory =
        memories.computeIfAbsent(
            assignment.key(),
            key ->
                new SetMemory(uid, access.cluster().toString(), new TaskHandle(key.namespace())));
    try {
      return new Pass(assignment, progress, journal, access, memory, workshop).run();
    } catch (ApiFailure e) {
      // Fresh watches reconnect at once, where these would have backed off.
      forget(assignment.key());
      return withoutCluster(
              assignment,
              ClusterAccess.Denied.of(e, assignment.spec().clusterRef()),
              progress,
              journal)
          .recheckAfter(UNREACHABLE_RECHECK);
    }
  }

  /** A cluster that is away is never taken for one that has no releases. */
  private static Report withoutCluster(
      Assignment assignment, ClusterAccess.Denied denied, Progress progress, Journal journal) {
    List<Note> unwanted = progress.unwanted(assignment.wanted());
    progress.notes.removeAll(
        unwanted.stream().filter(note -> !note.installed && note.leaving.isEmpty()).toList());
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    StepState held =
        new StepState.Held(denied.cause(), denied.reason(), denied.message(), denied.advice());
    progress.notes.forEach(note -> states.put(note.ref(), held));
    progress.findings.clear();
    AddonSetStatus details = Summary.details(progress, states);
    ResultKeeping.publishIfNews(assignment, progress, states, journal);
    if (!assignment.metadata().deleting()) {
      return denied.report("Pending").withDetails(details);
    }
    if (states.isEmpty()) {
      return Report.deleted().withDetails(details);
    }
    return new ClusterAccess.Denied(
            denied.cause(),
            denied.reason(),
            "Its releases cannot be uninstalled. " + denied.message(),
            "Bring the cluster back, or leave the releases where they are: slipway delete "
                + assignment.argument()
                + " --orphan")
        .report(Status.DELETING)
        .withDetails(details);
  }
}
