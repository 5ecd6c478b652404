package dev.slipway.compatibility.release;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.compatibility.events.RecordedEvent;
import dev.slipway.compatibility.surface.ApiElement;
import dev.slipway.compatibility.surface.BaselineReader;
import dev.slipway.compatibility.surface.BaselineWriter;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The folder with one release's baselines and fixtures. */
public record RecordedRelease(Path folder) {
  private static final String RELEASES = "tools/testing/compatibility/releases";

  public static RecordedRelease named(Path checkout, String version) {
    return new RecordedRelease(checkout.resolve(RELEASES).resolve(version));
  }

  public static List<RecordedRelease> allIn(Path checkout) {
    return PrivateFiles.list(checkout.resolve(RELEASES)).stream()
        .filter(Files::isDirectory)
        .map(RecordedRelease::new)
        .toList();
  }

  /** By surface name. A surface that was not checked at the time of the release is absent. */
  public Map<String, ApiElement> baselines() throws IOException {
    List<String> listings = new ArrayList<>();
    for (Path file : PrivateFiles.list(folder.resolve("baselines"))) {
      listings.add(Files.readString(file));
    }
    return BaselineReader.read(listings);
  }

  /** The fields of its specs that were removed on purpose. CHANGELOG.md has a step for each. */
  public List<RemovedField> removedFields() throws IOException {
    Path list = folder.resolve("removed.txt");
    return Files.exists(list)
        ? Files.readAllLines(list).stream().map(RemovedField::parse).toList()
        : List.of();
  }

  public void saveBaselines(List<ApiElement> surfaces) throws IOException {
    Path baselines = Files.createDirectories(folder.resolve("baselines"));
    BaselineWriter writer = new BaselineWriter();
    for (ApiElement surface : surfaces) {
      Files.writeString(baselines.resolve(surface.name() + ".txt"), writer.write(surface));
    }
  }

  public List<RecordedEvent> events() throws IOException {
    return Files.readAllLines(folder.resolve("events.jsonl")).stream()
        .map(line -> Json.read(line, RecordedEvent.class))
        .toList();
  }

  public void saveEvents(List<RecordedEvent> events) throws IOException {
    Files.write(folder.resolve("events.jsonl"), events.stream().map(Json::text).toList());
  }

  /** The folder of {@code slipway up}. */
  public Path archive() {
    return folder.resolve("folder.tar.xz");
  }

  /** What the release reported of that folder, before it was archived. */
  public JsonNode snapshot() throws IOException {
    return Json.read(Files.readString(folder.resolve("folder.json")), JsonNode.class);
  }

  public void saveSnapshot(JsonNode snapshot) throws IOException {
    Files.writeString(folder.resolve("folder.json"), snapshot.toPrettyString() + "\n");
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
