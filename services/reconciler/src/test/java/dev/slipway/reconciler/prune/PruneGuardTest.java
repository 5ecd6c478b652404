package dev.slipway.reconciler.prune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.plan.OwnedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruneGuardTest {
  private static final ApplicationSpec.PruneLimit LIMIT = new ApplicationSpec.PruneLimit(50, 10);

  @ParameterizedTest
  @CsvSource({"10, 1, false", "11, 11, false", "11, 10, true", "1, 0, true", "0, 0, false"})
  void holdsPastBothPartsOfTheLimitOrWhenNothingStays(int leaving, int staying, boolean held) {
    assertThat(
            PruneGuard.onPrune(configMaps(leaving, 1), configMaps(staying, 1), LIMIT, Map.of())
                .isPresent())
        .isEqualTo(held);
  }

  @Test
  void objectsThatCameAsOthersWentDoNotSoftenTheLimit() {
    assertThat(PruneGuard.onPrune(configMaps(20, 1), configMaps(100, 2), LIMIT, Map.of()))
        .isPresent();
  }

  @Test
  void anApprovalDoesNotCoverAFurtherObject() {
    assertThat(
            PruneGuard.onPrune(configMaps(3, 1), List.of(), LIMIT, Map.of()).orElseThrow().digest())
        .isNotEqualTo(
            PruneGuard.onPrune(configMaps(4, 1), List.of(), LIMIT, Map.of())
                .orElseThrow()
                .digest());
  }

  @Test
  void holdsForWhatHoldsDataAndNamesIt() {
    List<OwnedObject> leaving = configMaps(1, 1);
    Map<ObjectId, String> stakes = Map.of(leaving.get(0).id(), "the claim data");
    assertThat(PruneGuard.onPrune(leaving, configMaps(50, 1), LIMIT, stakes)).isPresent();
    assertThat(PruneGuard.onDeletion(leaving, stakes).orElseThrow().summary())
        .isEqualTo("The deletion would remove ConfigMap shop/c0 (the claim data)");
  }

  @Test
  void aLargePruneListsEveryObjectWithDataAndSecretsFirst() {
    List<OwnedObject> leaving = new ArrayList<>(configMaps(230, 1));
    leaving.add(owned(new ObjectId("", "Secret", "shop", "key"), 1));
    Map<ObjectId, String> stakes = Map.of(leaving.get(99).id(), "a generated key");

    HeldPlan plan = PruneGuard.onPrune(leaving, configMaps(1, 1), LIMIT, stakes).orElseThrow();

    assertThat(plan.items()).hasSize(231);
    assertThat(plan.itemsWithData()).containsExactly("ConfigMap/shop/c99", "Secret/shop/key");
  }

  private static List<OwnedObject> configMaps(int count, int round) {
    return IntStream.range(0, count)
        .mapToObj(i -> owned(new ObjectId("", "ConfigMap", "shop", "c" + i), round))
        .toList();
  }

  private static OwnedObject owned(ObjectId id, int round) {
    return new OwnedObject(id, "v1", 0, round, round, "d", "f", false, List.of(), null);
  }
}
