package dev.slipway.compatibility;

import dev.slipway.compatibility.events.EventSample;
import dev.slipway.compatibility.events.RecordedEvent;
import dev.slipway.compatibility.folder.FolderArchive;
import dev.slipway.compatibility.folder.Holdings;
import dev.slipway.compatibility.folder.LocalPaths;
import dev.slipway.compatibility.folder.Site;
import dev.slipway.compatibility.folder.StoredFolder;
import dev.slipway.compatibility.folder.Workload;
import dev.slipway.compatibility.surface.Surface;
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
    Release draft = new Release(checkout.resolve("tools/testing/compatibility/target/recording"));
    PrivateFiles.delete(draft.folder());
    Product product = Product.builtIn(checkout);
    draft.saveBaselines(Surface.describeAll(product));
    Site.inNewFolder(product, site -> recordWork(site, checkout, draft));

    Release release = Release.named(checkout, args[1]);
    PrivateFiles.delete(release.folder());
    Files.createDirectories(release.folder().getParent());
    Files.move(draft.folder(), release.folder());
    System.out.printf(
        "Recorded %s; its stored folder takes %d KiB.%n",
        checkout.relativize(release.folder()), Files.size(release.archive()) / 1024);
  }

  static boolean isReleased(Path checkout, String version) {
    return !new Shell(checkout, Map.of()).run("git", "tag", "--list", "v" + version).isBlank();
  }

  private static void recordWork(Site site, Path checkout, Release draft) throws IOException {
    Workload.run(site, checkout.resolve("docs/examples"));
    List<RecordedEvent> events = EventSample.of(site.events());
    List<String> gaps = EventSample.gaps(events);
    if (!gaps.isEmpty()) {
      throw new IllegalStateException("Workload must also bring about " + gaps);
    }
    draft.saveEvents(events);
    draft.saveHoldings(Holdings.of(site));
    site.down();

    StoredFolder.trim(site.folder());
    LocalPaths local = LocalPaths.ofThisMachine(checkout, site.folder());
    List<String> leaks = new ArrayList<>(local.foundUnder(site.folder()));
    leaks.addAll(local.foundUnder(draft.folder()));
    if (!leaks.isEmpty()) {
      throw new IllegalStateException("The recording names paths of this machine: " + leaks);
    }
    FolderArchive.pack(site.folder(), draft.archive());
  }
}
