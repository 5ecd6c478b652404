package dev.slipway.reconciler.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.reconciler.cluster.ObjectId;
import java.util.List;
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
            PruneGuard.onPrune(configMaps(leaving, 1), configMaps(staying, 1), LIMIT).isPresent())
        .isEqualTo(held);
  }

  @Test
  void objectsThatCameAsOthersWentDoNotSoftenTheLimit() {
    assertThat(PruneGuard.onPrune(configMaps(20, 1), configMaps(100, 2), LIMIT)).isPresent();
  }

  @Test
  void anApprovalDoesNotCoverAFurtherObject() {
    assertThat(PruneGuard.onPrune(configMaps(3, 1), List.of(), LIMIT).orElseThrow().digest())
        .isNotEqualTo(
            PruneGuard.onPrune(configMaps(4, 1), List.of(), LIMIT).orElseThrow().digest());
  }

  @ParameterizedTest
  @CsvSource({
    "'', Namespace",
    "'', PersistentVolumeClaim",
    "apiextensions.k8s.io, CustomResourceDefinition"
  })
  void holdsForWhatTakesItsContentsAlong(String group, String kind) {
    List<Owned> leaving =
        List.of(new Owned(new ObjectId(group, kind, "", "x"), "v1", 0, 1, 1, "d", "f"));
    assertThat(PruneGuard.onPrune(leaving, configMaps(50, 1), LIMIT)).isPresent();
    assertThat(PruneGuard.onDeletion(leaving)).isPresent();
  }

  private static List<Owned> configMaps(int count, int round) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Owned(
                    new ObjectId("", "ConfigMap", "shop", "c" + i),
                    "v1",
                    0,
                    round,
                    round,
                    "d",
                    "f"))
        .toList();
  }
}
