package dev.slipway.addons.hostkey;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Recipe;
import dev.slipway.model.Digests;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Adds the git server's keys, and the entries that the cluster had before, to the chart's {@code
 * configs.ssh.extraHosts}.
 *
 * @param given the lines of the spec's {@code knownHosts}
 */
public record ExtraHosts(Trust trust, List<String> given) implements Recipe.Finish {
  static final String BASE = "/configs/ssh/knownHosts";
  private static final String EXTRA = "/configs/ssh/extraHosts";

  /** Argo CD's recipe with its known hosts, whether or not it has a git server. */
  public static Recipe addTo(Item.Chart argoCd, Optional<Item.HostKey> server, Trust trust) {
    List<String> given = server.map(key -> key.repository().knownHostLines()).orElse(List.of());
    return argoCd.recipe().finishedBy(new ExtraHosts(trust, given));
  }

  @Override
  public String digest() {
    return Digests.of(List.of(trust.kept, trust.pinned, given));
  }

  @Override
  public void apply(ObjectNode values, JsonNode chartValues) {
    String extra = text(EXTRA, values, chartValues);
    List<KnownHost> present =
        new ArrayList<>(KnownHost.in((text(BASE, values, chartValues) + "\n" + extra).lines()));
    // A key that was only seen on the network never stands beside one that the chart or a person
    // gave.
    List<KnownHost> pinned =
        KnownHost.in(trust.pinned.stream()).stream()
            .filter(pin -> present.stream().noneMatch(other -> other.decides(pin)))
            .toList();
    List<KnownHost> wanted =
        new ArrayList<>(KnownHost.in(Stream.concat(trust.kept.stream(), given.stream())));
    wanted.addAll(pinned);

    StringBuilder added = new StringBuilder();
    for (KnownHost entry : wanted) {
      if (present.stream().noneMatch(other -> other.covers(entry))) {
        present.add(entry);
        added.append(entry.line()).append('\n');
      }
    }
    if (!added.isEmpty()) {
      child(child(values, "configs"), "ssh")
          .put("extraHosts", (extra.isBlank() ? "" : extra.strip() + "\n") + added);
    }
  }

  private static ObjectNode child(ObjectNode parent, String name) {
    return parent.get(name) instanceof ObjectNode present ? present : parent.putObject(name);
  }

  private static String text(String pointer, JsonNode values, JsonNode chartValues) {
    return (values.at(pointer).isMissingNode() ? chartValues : values).at(pointer).asText("");
  }
}
