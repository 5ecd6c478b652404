package dev.slipway.talos.result;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Collects a run's outcomes. They become its apply result only if there is news, so that the newest
 * result is the last real change.
 */
public final class Account {
  private final Set<ApplyRef> plan = new LinkedHashSet<>();
  private final Map<ApplyRef, Outcome> outcomes = new HashMap<>();

  /** Does a run's work, and accounts for it also if it throws. */
  public static Report keep(Run<?, ?, ?> run, Function<Account, Report> work) {
    Account account = new Account();
    String cause = "";
    try {
      Report report = work.apply(account);
      cause = report.readiness().message();
      return report;
    } catch (KubernetesClientException e) {
      cause = explain(e);
      throw new IllegalStateException("A call to Kubernetes failed: " + cause);
    } catch (RuntimeException e) {
      cause = explain(e);
      throw e;
    } finally {
      account.publish(run, cause);
    }
  }

  /** The API server's own words for a failure, where it gave any. */
  public static String explain(RuntimeException failure) {
    return failure instanceof KubernetesClientException refusal
            && refusal.getStatus() != null
            && refusal.getStatus().getMessage() != null
        ? refusal.getStatus().getMessage()
        : ErrorMessages.describe(failure);
  }

  /** Plans an item, which is listed as not attempted unless it gets an outcome. */
  public void expect(ApplyRef item) {
    plan.add(item);
  }

  public void apply(ApplyRef item, Supplier<Outcome.Change> call) {
    note(Outcome.Applied.of(item, attempt(item, call), null));
  }

  /** The call says whether there was anything to delete. */
  public void prune(ApplyRef item, Supplier<Boolean> call) {
    note(Outcome.Pruned.of(item, attempt(item, call)));
  }

  /** A later outcome of an item stands for both, except that "unchanged" hides no write. */
  public void note(Outcome outcome) {
    plan.add(outcome.ref());
    outcomes.merge(outcome.ref(), outcome, (earlier, later) -> unchanged(later) ? earlier : later);
  }

  /** Makes a call that may fail the item, and leaves its other outcomes to the caller. */
  public <T> T attempt(ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      note(Outcome.Failed.of(item, explain(e), true));
      throw e;
    }
  }

  private void publish(Run<?, ?, ?> run, String cause) {
    boolean asked = run.syncRequested() || !run.resource().observed();
    boolean news = !outcomes.values().stream().allMatch(Account::unchanged);
    if (!plan.isEmpty() && (asked || news)) {
      ResultRecorder ledger = run.plan(plan);
      outcomes.values().forEach(ledger::add);
      ledger.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, cause);
    }
  }

  private static boolean unchanged(Outcome outcome) {
    return outcome instanceof Outcome.Applied applied
        && applied.action() == Outcome.Change.UNCHANGED;
  }
}
