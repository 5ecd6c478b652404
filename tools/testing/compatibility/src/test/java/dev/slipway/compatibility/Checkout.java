package dev.slipway.compatibility;

import dev.slipway.compatibility.product.BuiltProduct;
import dev.slipway.compatibility.release.RecordedRelease;
import java.nio.file.Path;
import java.util.List;

/** The checkout under test. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("slipway.checkout"));
  public static final BuiltProduct PRODUCT = BuiltProduct.builtIn(ROOT);

  private Checkout() {}

  public static List<RecordedRelease> releases() {
    return RecordedRelease.allIn(ROOT);
  }
}
