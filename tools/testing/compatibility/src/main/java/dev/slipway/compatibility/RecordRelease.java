package dev.slipway.compatibility;

import dev.slipway.compatibility.events.EventSample;
import dev.slipway.compatibility.events.RecordedEvent;
import dev.slipway.compatibility.folder.FixtureScenario;
import dev.slipway.compatibility.folder.FixtureSite;
import dev.slipway.compatibility.folder.FolderArchive;
import dev.slipway.compatibility.folder.FolderTrimmer;
import dev.slipway.compatibility.folder.LocalPathCheck;
import dev.slipway.compatibility.folder.SiteSnapshot;
import dev.slipway.compatibility.product.BuiltProduct;
import dev.slipway.compatibility.product.CommandRunner;
import dev.slipway.compatibility.release.RecordedRelease;
import dev.slipway.compatibility.surface.ApiSurface;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code make fixtures}: records the built product as a release. */
public final class RecordRelease {
  private RecordRelease() {}

  /** Takes the checkout and the version. */
  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d[\\w.-]*")) {
      System.err.println("Usage: slipway-compatibility CHECKOUT VERSION");
      System.exit(2);
    }
    Path checkout = Path.of(args[0]).toRealPath();
    if (isReleased(checkout, args[1])) {
      System.err.printf(
          "The tag v%s exists, so its fixtures stay as they are. Raise the version in pom.xml.%n",
          args[1]);
      System.exit(1);
    }
    // A recording that fails leaves the one before it in place.
    RecordedRelease draft =
        new RecordedRelease(checkout.resolve("tools/testing/compatibility/target/recording"));
    PrivateFiles.delete(draft.folder());
    BuiltProduct product = BuiltProduct.builtIn(checkout);
    draft.saveBaselines(ApiSurface.describeAll(product));
    FixtureSite.inNewFolder(product, site -> recordWork(site, checkout, draft));

    RecordedRelease release = RecordedRelease.named(checkout, args[1]);
    PrivateFiles.delete(release.folder());
    Files.createDirectories(release.folder().getParent());
    Files.move(draft.folder(), release.folder());
    System.out.printf(
        "Recorded %s; its stored folder takes %d KiB.%n",
        checkout.relativize(release.folder()), Files.size(release.archive()) / 1024);
  }

  static boolean isReleased(Path checkout, String version) {
    return !new CommandRunner(checkout, Map.of())
        .run("git", "tag", "--list", "v" + version)
        .isBlank();
  }

  private static void recordWork(FixtureSite site, Path checkout, RecordedRelease draft)
      throws IOException {
    FixtureScenario.run(site, checkout.resolve("docs/examples"));
    List<RecordedEvent> events = EventSample.of(site.events());
    List<String> gaps = EventSample.gaps(events);
    if (!gaps.isEmpty()) {
      throw new IllegalStateException("FixtureScenario must also produce " + gaps);
    }
    draft.saveEvents(events);
    draft.saveSnapshot(SiteSnapshot.of(site));
    site.down();

    FolderTrimmer.trim(site.folder());
    LocalPathCheck local = LocalPathCheck.ofThisMachine(checkout, site.folder());
    List<String> leaks = new ArrayList<>(local.foundUnder(site.folder()));
    leaks.addAll(local.foundUnder(draft.folder()));
    if (!leaks.isEmpty()) {
      throw new IllegalStateException("The recording names paths of this machine: " + leaks);
    }
    FolderArchive.pack(site.folder(), draft.archive());
  }
}
