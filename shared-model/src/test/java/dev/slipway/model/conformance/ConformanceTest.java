package dev.slipway.model.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcomes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConformanceTest {
  private static final ApplyRef A = ApplyRef.of("File", "a");
  private static final ApplyRef B = ApplyRef.of("File", "b");
  private static final ApplyRef STRANGER = ApplyRef.of("File", "stranger");

  enum Lie {
    NONE,
    SKIPS_IN_SILENCE,
    CLAIMS_WHAT_IT_SKIPPED,
    CALLS_A_WRITE_UNCHANGED,
    CALLS_EVERYTHING_CREATED,
    CLAIMS_A_PRUNE,
    PRUNES_A_STRANGER,
    COUNTS_TWICE,
    NEVER_SETTLES,
    SAYS_NOTHING
  }

  @Test
  void passesAnHonestApplier() {
    assertThat(exercise(Lie.NONE).results())
        .singleElement()
        .satisfies(
            result -> assertThat(result.pruned()).containsExactly(Outcome.Pruned.of(B, true)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SKIPS_IN_SILENCE | File/b is in the plan and in no list
          CLAIMS_WHAT_IT_SKIPPED | File/b is said to be applied, and does not exist
          CALLS_A_WRITE_UNCHANGED | File/a changed, and no result says that it was written
          CALLS_EVERYTHING_CREATED | File/a is said to have been written, and did not change
          CLAIMS_A_PRUNE | File/b is said to have been written, and did not change
          PRUNES_A_STRANGER | File/stranger was pruned, though it is still wanted or was never the applier's
          COUNTS_TWICE | File/a has two outcomes in one result
          NEVER_SETTLES | wrote again on a second pass
          SAYS_NOTHING | File/a is in the plan and in no list
          """)
  void failsALyingOne(Lie lie, String breach) {
    assertThatThrownBy(() -> exercise(lie))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(breach);
  }

  private static Conformance exercise(Lie lie) {
    MapApplier applier = new MapApplier(lie);
    return Conformance.of(applier)
        .after("declaring two items", () -> applier.wanted.addAll(List.of(A, B)))
        .after("an edit behind its back", () -> applier.world.put(A, "edited"))
        .after("withdrawing one", () -> applier.wanted.remove(B));
  }

  private static final class MapApplier implements Applier {
    final Map<ApplyRef, String> world = new HashMap<>(Map.of(STRANGER, "theirs"));
    final List<ApplyRef> wanted = new ArrayList<>();
    private final Lie lie;
    private int writes;

    MapApplier(Lie lie) {
      this.lie = lie;
    }

    @Override
    public Map<ApplyRef, String> observe() {
      return world;
    }

    @Override
    public Collection<ApplyRef> plan() {
      return wanted;
    }

    @Override
    public List<Outcomes> converge() {
      if (lie == Lie.SAYS_NOTHING) {
        return List.of();
      }
      List<Outcome> outcomes = new ArrayList<>();
      wanted.forEach(ref -> apply(ref, outcomes));
      for (ApplyRef ref : List.copyOf(world.keySet())) {
        if (!wanted.contains(ref) && (!ref.equals(STRANGER) || lie == Lie.PRUNES_A_STRANGER)) {
          outcomes.add(
              Outcome.Pruned.of(ref, lie == Lie.CLAIMS_A_PRUNE || world.remove(ref) != null));
        }
      }
      return List.of(Outcomes.of(outcomes));
    }

    private void apply(ApplyRef ref, List<Outcome> outcomes) {
      if (ref.equals(B) && lie == Lie.SKIPS_IN_SILENCE) {
        return;
      }
      String live = world.get(ref);
      boolean write = live == null || !live.startsWith("ours") || lie == Lie.NEVER_SETTLES;
      if (write && !(ref.equals(B) && lie == Lie.CLAIMS_WHAT_IT_SKIPPED)) {
        world.put(ref, "ours " + ++writes);
      }
      Change truth = live == null ? Change.CREATED : write ? Change.UPDATED : Change.UNCHANGED;
      Change said =
          lie == Lie.CALLS_A_WRITE_UNCHANGED
              ? Change.UNCHANGED
              : lie == Lie.CALLS_EVERYTHING_CREATED ? Change.CREATED : truth;
      outcomes.add(Outcome.Applied.of(ref, said, null));
      if (lie == Lie.COUNTS_TWICE) {
        outcomes.add(Outcome.Failed.of(ref, "also this", false));
      }
    }
  }
}
