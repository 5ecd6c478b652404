package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.process.ProgramFailure;
import dev.slipway.process.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gets a release's chart, checks what deploying it would do, and starts helm. */
record Deployer(Surroundings around, Note note, Release release, Operations operations) {
  private static final Duration CRD_RECHECK = Duration.ofMillis(500);

  /** A rendering of the chart that is under way, or done. */
  private record Rendering(CompletableFuture<RenderedChart> result) {}

  /** The chart is fetched while the release still waits for its turn. */
  StepState withChart(Verb verb, Inputs inputs, History history, Optional<StepState> blocked) {
    Login login;
    try {
      login = inputs.login(around.secrets());
    } catch (IllegalArgumentException e) {
      return Guard.lacks(around, "CredentialsUnavailable", e, "credentialsSecretRef");
    }
    Charts.Answer chart =
        around
            .charts()
            .find(
                inputs.chart(note, history, login),
                login,
                around.syncAsked(),
                around.interest(),
                around.waker());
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

  StepState rollBack(Revision to, Inputs inputs, History history) {
    HelmCommand command =
        command(Verb.ROLLBACK, conflictFlags(to), String.valueOf(to.number()), null, null);
    return operations.start(
        command, history, false, inputs.digest(), inputs.source(), inputs.secrets(history));
  }

  /** Renders the chart first, unless there is nothing that it could take away or make up. */
  private StepState deploy(Verb verb, Path chart, Inputs inputs, History history) {
    try {
      ObjectNode values = inputs.valuesFor(() -> ChartFiles.values(chart));
      if (!history.exists() && isPlain(chart, values)) {
        note.generatedKnown = true;
        return start(verb, chart, inputs, history, values, null);
      }
      CompletableFuture<RenderedChart> rendering = render(verb, chart, inputs, history);
      if (!rendering.isDone()) {
        return operations.unlessFailing(
            inputs.digest(),
            new StepState.Working(
                "Rendering",
                "rendering the chart " + release.chart(),
                "Nothing; helm starts next."));
      }
      UpgradePlan plan =
          new UpgradePlan(
              note,
              history,
              operations.records(),
              Threads.resultOf(rendering, Duration.ZERO, "helm"),
              values);
      return obstacleTo(plan, verb, inputs)
          .orElseGet(
              () -> {
                around.commit();
                return start(verb, chart, inputs, history, values, plan);
              });
    } catch (RenderFailure e) {
      return operations.refused(verb, inputs.digest(), String.valueOf(e.getMessage()));
    } catch (ProgramFailure e) {
      return operations.refused(verb, inputs.digest(), e.getMessage() + ". " + e.advice());
    } catch (IllegalArgumentException e) {
      return chartUnavailable(ErrorMessages.describe(e), false);
    }
  }

  /** Even on a first install, Helm deletes whatever has the name of a hook. */
  private static boolean isPlain(Path chart, ObjectNode values) {
    ChartTraits traits = ChartTraits.of(chart, List.copyOf(Redaction.scalarsOf(values)));
    return !traits.generates() && !traits.hooks();
  }

  private CompletableFuture<RenderedChart> render(
      Verb verb, Path chart, Inputs inputs, History history) {
    String name =
        String.join(
            " ",
            "render",
            note.ref().key(),
            inputs.digest(),
            ChartFiles.digest(chart),
            history.latest().map(Revision::uid).orElse(""));
    Supplier<Rendering> start =
        () -> {
          CompletableFuture<RenderedChart> result =
              around
                  .charts()
                  .render(
                      chart,
                      inputs.toRender(chart, history, verb == Verb.UPGRADE, note.regenerate),
                      around.target().api(),
                      inputs.secrets(history),
                      around.interest());
          Runnable wake = around.waker();
          var unused = result.whenComplete((done, failure) -> wake.run());
          return new Rendering(result);
        };
    CompletableFuture<RenderedChart> result = around.keep(name, Rendering.class, start).result();
    if (result.isCompletedExceptionally()) {
      around.discard(name);
    }
    return result;
  }

  private Optional<StepState> obstacleTo(UpgradePlan plan, Verb verb, Inputs inputs) {
    Optional<String> dropped = plan.crds.storedVersionDropped();
    if (dropped.isPresent()) {
      return Optional.of(
          new StepState.Held(
              Outcome.Reason.DEPENDENCY_FAILED,
              "StoredVersionDropped",
              dropped.get(),
              "Migrate its objects, and take that version out of the CRD's status.storedVersions."));
    }
    List<String> losses = plan.losses();
    if (!losses.isEmpty()
        && !(note.approvedInputs.equals(inputs.digest())
            && note.approvedLosses.containsAll(losses))) {
      around.askToApprove(note, inputs.digest(), losses);
      return Optional.of(
          new StepState.Held(
              Outcome.Reason.FILTERED,
              "AwaitingApproval",
              "its "
                  + verb.word()
                  + " would "
                  + plan.lossesInBrief()
                  + (note.regenerate ? "; --regenerate waits for that too" : ""),
              "If that is a mistake, mend the spec. To go ahead, run `slipway approve "
                  + around.setArgument()
                  + "`."));
    }
    Optional<ObjectName> awaited =
        verb == Verb.UPGRADE ? plan.crds.upgrade(around::commit) : Optional.empty();
    awaited.ifPresent(crd -> around.recheckAt(around.now().plus(CRD_RECHECK)));
    return awaited.map(
        crd ->
            new StepState.Working(
                "WaitingForObjects",
                "waiting for " + around.target().describe(crd) + " to be established",
                "Look at it with `kubectl describe`."));
  }

  private StepState start(
      Verb verb,
      Path chart,
      Inputs inputs,
      History history,
      ObjectNode values,
      @Nullable UpgradePlan plan) {
    Set<String> secrets = inputs.secrets(history);
    String objects = null;
    if (plan != null) {
      secrets.addAll(plan.secrets());
      around.hide(plan.secrets());
      objects = plan.prepare(verb == Verb.UPGRADE);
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
    HelmCommand command = command(verb, flags, chart.toString(), values, objects);
    note.chartTried = release.chart();
    return operations.start(
        command, history, markFailed, inputs.digest(), inputs.source(), secrets);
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
      return around
          .target()
          .read(new ObjectName("v1", "Namespace", "", release.namespace()))
          .isEmpty();
    } catch (ApiFailure e) {
      if (e.forbidden()) {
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
      Verb verb,
      List<String> flags,
      String operand,
      @Nullable ObjectNode values,
      @Nullable String objects) {
    return new HelmCommand(
        verb,
        release.namespace(),
        release.name(),
        release.timeout(),
        flags,
        List.of(operand),
        values,
        objects);
  }
}
