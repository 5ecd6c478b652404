package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.compatibility.Checkout;
import dev.slipway.compatibility.Release;
import dev.slipway.compatibility.RemovedField;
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
  @EnumSource(Surface.class)
  void breaksNothingThatWasReleased(Surface surface) throws IOException {
    Element current = surface.describe(Checkout.PRODUCT);
    List<Release> compared = new ArrayList<>();
    List<String> breaks = new ArrayList<>();
    for (Release release : Checkout.releases()) {
      Element released = release.baselines().get(current.name());
      if (released != null && !released.parts().isEmpty()) {
        compared.add(release);
        List<RemovedField> removed = release.removedFields();
        Breaks.between(released, current).stream()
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
    List<Element> surfaces = Surface.describeAll(Checkout.PRODUCT);
    ListingWriter writer = new ListingWriter();
    List<String> listings = surfaces.stream().map(writer::write).toList();

    Map<String, Element> read = ListingReader.read(listings);

    assertThat(String.join("", listings)).contains("like=schemas > Cluster");
    for (Element surface : surfaces) {
      assertThat(surface.equals(read.get(surface.name()))).as(surface.name()).isTrue();
    }
  }
}
