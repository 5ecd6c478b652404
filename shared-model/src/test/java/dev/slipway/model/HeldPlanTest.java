package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldPlanTest {
  private static final String SECRET = "Secret/shop/key";

  @Test
  void listsEveryItemWithWhatHoldsDataFirst() {
    HeldPlan plan = prune(230).boundTo("a commit");

    assertThat(plan.itemsWithData()).containsExactly(SECRET);
    assertThat(plan.itemsWithoutData()).hasSize(230).isSorted();
    assertThat(plan.omittedItems()).isZero();
    assertThat(Json.read(Json.text(plan), HeldPlan.class)).isEqualTo(plan);
  }

  @Test
  void howItemsAreListedLeavesAStoredApprovalValid() {
    HeldPlan plan = HeldPlan.of("prune", List.of("b", "a"), "b"::equals);

    // The start of the SHA-256 of ["a","b"].
    assertThat(plan.digest()).isEqualTo("0473ef2dc0d324ab");
    assertThat(plan.spelledOut(List.of("c"), item -> false).digest()).isEqualTo(plan.digest());
  }

  @Test
  void aHugePlanFitsAStatusAndCountsWhatItOmits() {
    HeldPlan plan = prune(100_000);

    assertThat(Json.bytes(plan).length).isLessThan(1_100_000);
    assertThat(plan.itemsWithData()).containsExactly(SECRET);
    assertThat(plan.items().size() + plan.omittedItems()).isEqualTo(100_001);
  }

  private static HeldPlan prune(int configMaps) {
    Stream<String> others = IntStream.range(0, configMaps).mapToObj(i -> "ConfigMap/shop/c" + i);
    return HeldPlan.of("prune", Stream.concat(others, Stream.of(SECRET)).toList(), SECRET::equals);
  }
}
