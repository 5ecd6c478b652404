package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ApiErrors;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.helm.ChartSource;
import dev.slipway.addons.helm.HelmCommand;
import dev.slipway.addons.helm.HelmCommand.Verb;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import dev.slipway.common.Faults;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Brings one release to what the spec says, from whatever state it is in, and waits for it to be
 * ready.
 */
public final class ReleaseStep extends GuardedStep {
  private static final Duration MISSING_INPUT_RECHECK = Duration.ofSeconds(5);
  private static final Duration SECRET_RECHECK = Duration.ofMinutes(1);

  private final Release release;
  private final Function<String, Optional<Secret>> secrets;
  private final boolean allowFiles;

  /**
   * Does nothing yet.
   *
   * @param secrets those of the set's namespace in the management cluster, by name
   */
  public ReleaseStep(
      Surroundings around,
      Note note,
      Release release,
      Function<String, Optional<Secret>> secrets,
      boolean allowFiles) {
    super(around, note);
    this.release = release;
    this.secrets = secrets;
    this.allowFiles = allowFiles;
  }

  @Override
  public List<ApplyRef> needs() {
    return note.needs;
  }

  @Override
  StepState act(Optional<StepState> blocked) {
    Operations.Observed observed = operations.observe();
    if (observed.busy().isPresent()) {
      return observed.busy().get();
    }
    History history = observed.history();
    Optional<Revision> existing = history.latest().filter(latest -> history.exists());
    if (existing.isPresent()
        && !note.installed
        && note.deployed == null
        && !existing.get().chart().equals(release.chart())) {
      return new StepState.Held(
          Outcome.Reason.FILTERED,
          "NameTaken",
          "a release of the chart "
              + existing.get().chart()
              + " has this name, and this set did not install it",
          "Choose another name, or uninstall that release.");
    }
    Inputs inputs;
    try {
      inputs = Inputs.read(release, secrets);
    } catch (IllegalArgumentException e) {
      return lacks(
          "ValuesUnavailable", Faults.describe(e), "Apply the Secret that valuesFrom names.");
    } catch (KubernetesClientException e) {
      return lacks(
          "ValuesUnavailable",
          "its Secrets cannot be read: " + ApiErrors.describe(e),
          "Check the management cluster.");
    }
    if (!release.valuesFrom().isEmpty()) {
      around.recheckAt(around.now().plus(SECRET_RECHECK));
    }
    Note.Failure failure = note.failure;
    Recovery.Decision decision =
        Recovery.decide(
            history, failure != null && failure.verb() == Verb.ROLLBACK && failure.error() != null);
    if (decision instanceof Recovery.RollBack back) {
      return operations
          .tooSoon(Verb.ROLLBACK, inputs.digest())
          .orElseGet(() -> rollBack(back.to(), inputs, history));
    }
    if (decision instanceof Recovery.Whole whole) {
      if (note.mayHaveOrphans) {
        operations.records().deleteOrphans(history, around::commit);
        note.mayHaveOrphans = false;
      }
      if (inputs.matches(history, note.deployed)) {
        Revision latest = whole.latest();
        note.deployed =
            new Note.Deployed(
                latest.uid(), inputs.digest(), inputs.source(), latest.chartVersion());
        note.failure = null;
        return ReleaseHealth.judge(around, note, release, latest);
      }
    }
    Verb verb = decision instanceof Recovery.Install ? Verb.INSTALL : Verb.UPGRADE;
    return blocked
        .or(() -> operations.tooSoon(verb, inputs.digest()))
        .orElseGet(() -> deploy(verb, inputs, history));
  }

  private StepState rollBack(Revision to, Inputs inputs, History history) {
    HelmCommand command =
        command(Verb.ROLLBACK, conflictFlags(to), String.valueOf(to.number()), null);
    return operations.start(
        command, history, false, inputs.digest(), inputs.source(), inputs.secrets(history));
  }

  private StepState deploy(Verb verb, Inputs inputs, History history) {
    ChartSource chart;
    try {
      chart =
          ChartSource.of(
              release.repository(),
              release.chart(),
              inputs.version(note.deployed, history),
              allowFiles);
    } catch (IllegalArgumentException e) {
      around.recheckAt(around.now().plus(MISSING_INPUT_RECHECK));
      return new StepState.Failed(
          "ChartUnavailable",
          Faults.describe(e),
          "Check the release's repository, chart and version.",
          false);
    }
    List<String> flags = new ArrayList<>(chart.flags());
    flags.addAll(inputs.wholeNumberFlags());
    if (verb == Verb.UPGRADE) {
      // Without it, an upgrade with no values keeps the old ones.
      flags.add("--reset-values");
      flags.addAll(conflictFlags(history.latest().orElseThrow()));
    } else {
      flags.addAll(prepareInstall(history));
    }
    boolean markFailed =
        history
            .latest()
            .filter(
                latest ->
                    history.exists()
                        && !latest.is(Revision.DEPLOYED)
                        && !latest.is(Revision.FAILED))
            .isPresent();
    HelmCommand command = command(verb, flags, chart.reference(), inputs.values());
    return operations.start(
        command, history, markFailed, inputs.digest(), inputs.source(), inputs.secrets(history));
  }

  private List<String> prepareInstall(History history) {
    List<String> flags = new ArrayList<>();
    if (history.latest().isPresent()) {
      flags.add("--replace");
      operations.records().trimFailedInstalls(history);
    }
    if (release.createNamespace() && namespaceMissing()) {
      flags.add("--create-namespace");
    }
    // Finishing what someone else began does not make it ours to uninstall.
    if (!history.exists() || note.installed) {
      note.installed = true;
      flags.add("--labels=" + Revision.INSTALLED_BY_LABEL + "=" + around.setUid());
    }
    return flags;
  }

  // Helm would apply its bare Namespace over one that exists, and so drop the labels that a chart
  // gave it.
  private boolean namespaceMissing() {
    try {
      return around.target().client().namespaces().withName(release.namespace()).get() == null;
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
        return false;
      }
      throw e;
    }
  }

  /**
   * One {@code kubectl edit} must not fail every later upgrade. Helm refuses the flag for a
   * client-side release.
   */
  private static List<String> conflictFlags(Revision revision) {
    return revision.appliedServerSide() ? List.of("--force-conflicts") : List.of();
  }

  private HelmCommand command(
      Verb verb, List<String> flags, String operand, @Nullable ObjectNode values) {
    return new HelmCommand(
        verb,
        release.namespace(),
        release.name(),
        release.timeout(),
        flags,
        List.of(operand),
        values);
  }

  private StepState lacks(String reason, String message, String advice) {
    around.recheckAt(around.now().plus(MISSING_INPUT_RECHECK));
    return new StepState.Held(Outcome.Reason.DEPENDENCY_FAILED, reason, message, advice);
  }
}
