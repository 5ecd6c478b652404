package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.compatibility.Checkout;
import dev.slipway.compatibility.release.RecordedRelease;
import dev.slipway.compatibility.release.RemovedField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the built product to the baselines of every release. */
class BaselinesTest {
  @ParameterizedTest
  @EnumSource(ApiSurface.class)
  void breaksNothingThatWasReleased(ApiSurface surface) throws IOException {
    ApiElement current = surface.describe(Checkout.PRODUCT);
    List<RecordedRelease> compared = new ArrayList<>();
    List<String> breaks = new ArrayList<>();
    for (RecordedRelease release : Checkout.releases()) {
      ApiElement released = release.baselines().get(current.name());
      if (released != null && !released.parts().isEmpty()) {
        compared.add(release);
        List<RemovedField> removed = release.removedFields();
        BreakingChanges.between(released, current).stream()
            .filter(each -> removed.stream().noneMatch(field -> field.explains(each)))
            .forEach(each -> breaks.add(release + ": " + each));
      }
    }

    assertThat(compared).as("the releases with a baseline of %s", current.name()).isNotEmpty();
    assertThat(breaks)
        .withFailMessage(
            () ->
                "This would break what was released; see docs/reference/compatibility.md.\n"
                    + String.join("\n", breaks))
        .isEmpty();
  }

  @Test
  void listingsHoldAllThatIsCompared() throws IOException {
    List<ApiElement> surfaces = ApiSurface.describeAll(Checkout.PRODUCT);
    BaselineWriter writer = new BaselineWriter();
    List<String> listings = surfaces.stream().map(writer::write).toList();

    Map<String, ApiElement> read = BaselineReader.read(listings);

    assertThat(String.join("", listings)).contains("like=schemas > Cluster");
    for (ApiElement surface : surfaces) {
      assertThat(surface.equals(read.get(surface.name()))).as(surface.name()).isTrue();
    }
  }
}
