package dev.slipway.addons.objects;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.cluster.Readiness;
import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Guard;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.addons.release.Waiting;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for objects, and maybe for every Node. Once passed, it stays so until what it follows is
 * deployed anew: one Node that is down must not hold up every later change.
 *
 * @param after stands for the revisions that it follows, as they are when it is asked
 */
public record WaitStep(Surroundings around, Memo memo, Item.Wait item, Supplier<String> after)
    implements Step {

  /** What a set remembers of a wait. It is stored as JSON. */
  public static final class Memo {
    public @Nullable String passedAfter;
    public @Nullable Instant since;
  }

  @Override
  public ApplyRef ref() {
    return item.ref();
  }

  @Override
  public List<ApplyRef> needs() {
    return item.needs();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    if (after.get().equals(memo.passedAfter)) {
      return passed();
    }
    if (blocked.isPresent()) {
      memo.since = null;
      return blocked.get();
    }
    return Guard.run(around, this::look);
  }

  private StepState look() {
    Readiness readiness = new Readiness(around.target());
    item.objects().forEach(readiness::require);
    if (item.allNodes()) {
      readiness.requireAllNodes();
    }
    if (readiness.awaited().isEmpty()) {
      memo.passedAfter = after.get();
      memo.since = null;
      return passed();
    }
    Instant since = requireNonNullElse(memo.since, around.now());
    memo.since = since;
    return Waiting.state(around, readiness, since, item.timeout());
  }

  private StepState passed() {
    return new StepState.Done(
        Outcome.Applied.of(ref(), Outcome.Change.UNCHANGED, null),
        "Ready",
        "all that it waited for came up");
  }
}
