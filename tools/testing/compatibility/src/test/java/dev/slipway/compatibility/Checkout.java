package dev.slipway.compatibility;

import java.nio.file.Path;
import java.util.List;

/** The checkout under test. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("slipway.checkout"));
  public static final Product PRODUCT = Product.builtIn(ROOT);

  private Checkout() {}

  public static List<Release> releases() {
    return Release.allIn(ROOT);
  }
}
