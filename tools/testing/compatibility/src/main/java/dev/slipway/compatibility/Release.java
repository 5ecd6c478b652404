package dev.slipway.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.compatibility.events.RecordedEvent;
import dev.slipway.compatibility.surface.Element;
import dev.slipway.compatibility.surface.ListingReader;
import dev.slipway.compatibility.surface.ListingWriter;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The folder with one release's baselines and fixtures. */
public record Release(Path folder) {
  private static final String RELEASES = "tools/testing/compatibility/releases";

  public static Release named(Path checkout, String version) {
    return new Release(checkout.resolve(RELEASES).resolve(version));
  }

  public static List<Release> allIn(Path checkout) {
    return PrivateFiles.list(checkout.resolve(RELEASES)).stream()
        .filter(Files::isDirectory)
        .map(Release::new)
        .toList();
  }

  /** By the name of their surface. One that had no check at the time is missing. */
  public Map<String, Element> baselines() throws IOException {
    List<String> listings = new ArrayList<>();
    for (Path file : PrivateFiles.list(folder.resolve("baselines"))) {
      listings.add(Files.readString(file));
    }
    return ListingReader.read(listings);
  }

  /** The fields of its specs that were removed on purpose. CHANGELOG.md has a step for each. */
  public List<RemovedField> removedFields() throws IOException {
    Path list = folder.resolve("removed.txt");
    return Files.exists(list)
        ? Files.readAllLines(list).stream().map(RemovedField::parse).toList()
        : List.of();
  }

  void saveBaselines(List<Element> surfaces) throws IOException {
    Path baselines = Files.createDirectories(folder.resolve("baselines"));
    ListingWriter writer = new ListingWriter();
    for (Element surface : surfaces) {
      Files.writeString(baselines.resolve(surface.name() + ".txt"), writer.write(surface));
    }
  }

  public List<RecordedEvent> events() throws IOException {
    return Files.readAllLines(folder.resolve("events.jsonl")).stream()
        .map(line -> Json.read(line, RecordedEvent.class))
        .toList();
  }

  void saveEvents(List<RecordedEvent> events) throws IOException {
    Files.write(folder.resolve("events.jsonl"), events.stream().map(Json::text).toList());
  }

  /** The folder of {@code slipway up}. */
  public Path archive() {
    return folder.resolve("folder.tar.xz");
  }

  /** What the release itself showed of that folder. */
  public JsonNode holdings() throws IOException {
    return Json.read(Files.readString(folder.resolve("folder.json")), JsonNode.class);
  }

  void saveHoldings(JsonNode holdings) throws IOException {
    Files.writeString(folder.resolve("folder.json"), holdings.toPrettyString() + "\n");
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
