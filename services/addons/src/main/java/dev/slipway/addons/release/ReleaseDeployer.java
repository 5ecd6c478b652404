package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.context.ChartLoader;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.context.StepErrors;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartRequest;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.addon.AddonSetSpec;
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
record ReleaseDeployer(
    StepContext context, TrackedItem tracked, Release release, HelmOperations operations) {
  private static final Duration CRD_RECHECK = Duration.ofMillis(500);

  /** A rendering of the chart that is under way, or done. */
  private record Rendering(CompletableFuture<RenderedChart> result) {}

  /** Starts the download even while the release is blocked, so that the chart is ready in time. */
  StepState installOrUpgrade(
      Verb verb, ReleaseInputs inputs, ReleaseHistory history, Optional<StepState> blocked) {
    Login login;
    try {
      login = inputs.login(context.secrets());
    } catch (IllegalArgumentException e) {
      return StepErrors.badSecret(context, AddonReason.CREDENTIALS_UNAVAILABLE, e);
    }
    ChartRequest request = inputs.chart(tracked, history, login);
    ChartLoader.Download chart =
        context
            .services()
            .charts()
            .find(
                request,
                login,
                context.run().syncRequested(),
                context.cache().tasks,
                context.run().waker());
    if (blocked.isPresent()) {
      return blocked.get();
    }
    if (chart instanceof ChartLoader.Failed failed) {
      context.recheckAt(failed.retryAt());
      return chartUnavailable(failed.why(), failed.retryable());
    }
    if (chart instanceof ChartLoader.Found found) {
      return operations
          .delayed(verb, inputs.digest())
          .orElseGet(() -> deploy(verb, found.path(), inputs, history));
    }
    String message = "fetching the chart " + release.chart();
    return new StepState.Working(AddonReason.DOWNLOADING.because(message, release.repository()));
  }

  private static StepState chartUnavailable(String why, boolean retryable) {
    return new StepState.Failed(AddonReason.CHART_UNAVAILABLE.because(why), retryable);
  }

  StepState rollBack(ReleaseRevision to, ReleaseInputs inputs, ReleaseHistory history) {
    HelmCommand command =
        command(Verb.ROLLBACK, conflictFlags(to), String.valueOf(to.number()), null, null);
    return operations.start(
        command, history, false, inputs.digest(), inputs.source(), inputs.secrets(history));
  }

  /**
   * Renders the chart first, except for a first install that can neither delete nor generate
   * anything.
   */
  private StepState deploy(Verb verb, Path chart, ReleaseInputs inputs, ReleaseHistory history) {
    try {
      ObjectNode values = inputs.valuesFor(() -> ChartFiles.values(chart));
      if (!history.exists() && needsNoRendering(chart, values)) {
        tracked.generatedKnown = true;
        return start(verb, chart, inputs, history, values, null);
      }
      CompletableFuture<RenderedChart> rendering = render(verb, chart, inputs, history);
      if (!rendering.isDone()) {
        return operations.workingUnlessFailing(
            inputs.digest(),
            AddonReason.RENDERING.because("rendering the chart " + release.chart()));
      }
      UpgradePlan plan =
          new UpgradePlan(
              tracked,
              history,
              operations.storage(),
              Threads.resultOf(rendering, Duration.ZERO, "helm"),
              values,
              release.crds());
      Optional<StepState> obstacle = obstacleTo(plan, verb, inputs);
      if (obstacle.isPresent()) {
        return obstacle.get();
      }
      context.commit();
      return start(verb, chart, inputs, history, values, plan);
    } catch (RenderFailure e) {
      return operations.refused(verb, inputs.digest(), String.valueOf(e.getMessage()));
    } catch (ProgramFailure e) {
      return operations.refused(verb, inputs.digest(), e.getMessage() + ". " + e.advice());
    } catch (IllegalArgumentException e) {
      return chartUnavailable(ErrorMessages.describe(e), false);
    }
  }

  /** Even on a first install, Helm deletes whatever has the name of a hook. */
  private static boolean needsNoRendering(Path chart, ObjectNode values) {
    ChartTraits traits = ChartTraits.of(chart, List.copyOf(Redaction.scalarsOf(values)));
    return !traits.generates() && !traits.hooks();
  }

  private CompletableFuture<RenderedChart> render(
      Verb verb, Path chart, ReleaseInputs inputs, ReleaseHistory history) {
    String name =
        String.join(
            " ",
            "render",
            tracked.ref().key(),
            inputs.digest(),
            ChartFiles.digest(chart),
            history.latest().map(ReleaseRevision::uid).orElse(""));
    Supplier<Rendering> start =
        () -> {
          ChartRelease toRender =
              inputs.toRender(chart, history, verb == Verb.UPGRADE, tracked.regenerate);
          CompletableFuture<RenderedChart> result =
              context
                  .services()
                  .charts()
                  .render(
                      chart,
                      toRender,
                      context.target().api(),
                      inputs.secrets(history),
                      context.cache().tasks);
          Runnable wake = context.run().waker();
          var unused = result.whenComplete((done, failure) -> wake.run());
          return new Rendering(result);
        };
    CompletableFuture<RenderedChart> result =
        context.cache().get(name, Rendering.class, start).result();
    if (result.isCompletedExceptionally()) {
      context.cache().discard(name);
    }
    return result;
  }

  private Optional<StepState> obstacleTo(UpgradePlan plan, Verb verb, ReleaseInputs inputs) {
    Optional<String> dropped = plan.crds.storedVersionDropped();
    if (dropped.isPresent()) {
      return Optional.of(
          StepState.blocked(AddonReason.STORED_VERSION_DROPPED.because(dropped.get())));
    }
    List<String> losses = plan.losses();
    if (!losses.isEmpty()
        && !(tracked.approvedInputs.equals(inputs.digest())
            && tracked.approvedLosses.containsAll(losses))) {
      context.askToUpgrade(tracked, inputs.digest(), losses, plan.dataLosses());
      String message =
          "its %s would %s".formatted(verb.word(), plan.describeLosses())
              + (tracked.regenerate ? "; --regenerate waits for that too" : "");
      String advice =
          "If that is a mistake, mend the spec. To go ahead, run `slipway approve addonset %s`."
              .formatted(context.desired().cliName());
      return Optional.of(
          StepState.withheld(AddonReason.AWAITING_APPROVAL.because(message).withAdvice(advice)));
    }
    Optional<ObjectName> awaited =
        verb == Verb.UPGRADE ? plan.crds.upgrade(context::commit) : Optional.empty();
    awaited.ifPresent(crd -> context.recheckAfter(CRD_RECHECK));
    return awaited
        .map(crd -> "waiting for " + context.target().describe(crd) + " to be established")
        .map(AddonReason.WAITING_FOR_OBJECTS::because)
        .map(why -> new StepState.Working(why.withAdvice("Look at it with `kubectl describe`.")));
  }

  private StepState start(
      Verb verb,
      Path chart,
      ReleaseInputs inputs,
      ReleaseHistory history,
      ObjectNode values,
      @Nullable UpgradePlan plan) {
    Set<String> secrets = inputs.secrets(history);
    String objects = null;
    if (plan != null) {
      secrets.addAll(plan.secrets());
      context.secretValues().addAll(plan.secrets());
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
    ReleaseRevision latest = history.exists() ? history.latest().orElseThrow() : null;
    boolean markFailed =
        latest != null
            && !latest.is(ReleaseRevision.DEPLOYED)
            && !latest.is(ReleaseRevision.FAILED);
    HelmCommand command = command(verb, flags, chart.toString(), values, objects);
    tracked.chartTried = release.chart();
    return operations.start(
        command, history, markFailed, inputs.digest(), inputs.source(), secrets);
  }

  private List<String> prepareInstall(ReleaseHistory history) {
    List<String> flags = new ArrayList<>();
    if (history.latest().isPresent()) {
      flags.add("--replace");
      operations.storage().trimFailedInstalls(history);
    }
    if (release.crds() == AddonSetSpec.Crds.SKIP) {
      flags.add("--skip-crds");
    }
    if (release.createNamespace() && namespaceMissing()) {
      flags.add("--create-namespace");
    }
    // Completing someone else's install does not give this set the right to uninstall it.
    if (!history.exists() || tracked.installed) {
      tracked.installed = true;
      flags.add("--labels=" + ReleaseRevision.INSTALLED_BY_LABEL + "=" + context.setUid());
    }
    return flags;
  }

  // With --create-namespace, Helm applies a bare Namespace over an existing one, and drops the
  // labels that a chart gave it.
  private boolean namespaceMissing() {
    ObjectName namespace = new ObjectName("v1", "Namespace", "", release.namespace());
    return ApiFailure.tolerating(
            ApiFailure::forbidden, () -> context.target().read(namespace).isEmpty())
        .orElse(false);
  }

  /**
   * Forces conflicts, so that one {@code kubectl edit} does not fail every later upgrade. Helm
   * refuses the flag for a client-side release.
   */
  private static List<String> conflictFlags(ReleaseRevision revision) {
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
