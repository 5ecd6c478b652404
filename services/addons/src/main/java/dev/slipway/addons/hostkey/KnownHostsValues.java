package dev.slipway.addons.hostkey;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.plan.ReleaseDefinition;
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
public record KnownHostsValues(TrustedHostKeys hostKeys, List<String> given)
    implements ReleaseDefinition.ValuesPatch {
  static final String BASE = "/configs/ssh/knownHosts";
  private static final String EXTRA = "/configs/ssh/extraHosts";

  /** Argo CD's release with its known hosts, whether or not it has a git server. */
  public static ReleaseDefinition addTo(
      PlanItem.Chart argoCd, Optional<PlanItem.HostKey> server, TrustedHostKeys hostKeys) {
    List<String> given = server.map(key -> key.repository().knownHostLines()).orElse(List.of());
    return argoCd.definition().patchedBy(new KnownHostsValues(hostKeys, given));
  }

  @Override
  public String digest() {
    return Digests.of(List.of(hostKeys.kept, hostKeys.pinned, given));
  }

  @Override
  public void apply(ObjectNode values, JsonNode chartValues) {
    String extra = text(EXTRA, values, chartValues);
    List<KnownHost> present =
        new ArrayList<>(KnownHost.in((text(BASE, values, chartValues) + "\n" + extra).lines()));
    // A scanned key is never added beside a key that the chart or a person gave for that host.
    List<KnownHost> pinned =
        KnownHost.in(hostKeys.pinned.stream()).stream()
            .filter(pin -> present.stream().noneMatch(other -> other.hasKeyTypeFor(pin)))
            .toList();
    List<KnownHost> wanted =
        new ArrayList<>(KnownHost.in(Stream.concat(hostKeys.kept.stream(), given.stream())));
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
