package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.helm.ChartFiles;
import dev.slipway.addons.helm.ChartRequest;
import dev.slipway.addons.helm.Charts;
import dev.slipway.addons.helm.HelmCommand;
import dev.slipway.addons.helm.HelmCommand.Verb;
import dev.slipway.addons.helm.Login;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import dev.slipway.common.Faults;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Brings one release to what the spec says, from whatever state it is in, and waits for it to be
 * ready.
 */
public final class ReleaseStep extends GuardedStep {
  private final Recipe recipe;
  private final Release release;

  public ReleaseStep(Surroundings around, Note note, Recipe recipe) {
    super(around, note);
    this.recipe = recipe;
    this.release = recipe.release();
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
    Optional<StepState> obstacle =
        OtherChart.obstacle(release.chart(), note, history, operations.records());
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    Inputs inputs;
    try {
      inputs = Inputs.read(recipe, around.secrets());
    } catch (IllegalArgumentException e) {
      return Guard.lacks(around, "ValuesUnavailable", e, "valuesFrom");
    }
    around.hide(inputs.secrets(new History(List.of())));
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
        return deployed(whole.latest(), inputs);
      }
    }
    Verb verb = decision instanceof Recovery.Install ? Verb.INSTALL : Verb.UPGRADE;
    return withChart(verb, inputs, history, blocked);
  }

  private StepState deployed(Revision latest, Inputs inputs) {
    Note.Deployed known = note.deployed;
    // The record of a large chart is unpacked only when it is new.
    String version =
        known != null && known.revisionUid().equals(latest.uid())
            ? known.version()
            : latest.chartVersion();
    note.deployed = new Note.Deployed(latest.uid(), inputs.digest(), inputs.source(), version);
    note.failure = null;
    return ReleaseHealth.judge(around, note, release, latest, operations.records());
  }

  /** The chart is fetched while the release still waits for its turn. */
  private StepState withChart(
      Verb verb, Inputs inputs, History history, Optional<StepState> blocked) {
    Login login;
    try {
      login =
          release.credentialsSecretRef() == null
              ? Login.NONE
              : Login.in(around.secrets().named(release.credentialsSecretRef().name()));
    } catch (IllegalArgumentException e) {
      return Guard.lacks(around, "CredentialsUnavailable", e, "credentialsSecretRef");
    }
    ChartRequest request =
        new ChartRequest(
            release.repository(), release.chart(), inputs.version(note.deployed, history), login);
    Charts.Answer chart =
        around.charts().find(request, around.syncAsked(), around.setUid(), around.waker());
    if (blocked.isPresent()) {
      return blocked.get();
    }
    if (chart instanceof Charts.Missing missing) {
      around.recheckAt(missing.askAgainAt());
      return chartUnavailable(missing.why(), missing.retryable());
    }
    if (chart instanceof Charts.Found found) {
      return operations
          .tooSoon(verb, inputs.digest())
          .orElseGet(() -> deploy(verb, found.path(), inputs, history));
    }
    return new StepState.Working(
        "Downloading",
        "fetching the chart " + release.chart(),
        "If this lasts, check that the service can reach " + release.repository() + ".");
  }

  private static StepState chartUnavailable(String why, boolean retryable) {
    return new StepState.Failed(
        "ChartUnavailable",
        why,
        "Check the release's repository, chart, version and credentialsSecretRef.",
        retryable);
  }

  private StepState rollBack(Revision to, Inputs inputs, History history) {
    HelmCommand command =
        command(Verb.ROLLBACK, conflictFlags(to), String.valueOf(to.number()), null);
    return operations.start(
        command, history, false, inputs.digest(), inputs.source(), inputs.secrets(history));
  }

  private StepState deploy(Verb verb, Path chart, Inputs inputs, History history) {
    ObjectNode values;
    try {
      values = inputs.valuesFor(() -> ChartFiles.values(chart));
    } catch (IllegalArgumentException e) {
      return chartUnavailable(Faults.describe(e), false);
    }
    List<String> flags = new ArrayList<>(inputs.wholeNumberFlags());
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
    HelmCommand command = command(verb, flags, chart.toString(), values);
    note.chartTried = release.chart();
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
}
