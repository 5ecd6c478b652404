package dev.slipway.addons.hostkey;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The SSH known hosts of a set's Argo CD. It is stored as JSON, and holds public keys only. */
public final class TrustedHostKeys {
  private static final String CONFIG_MAP = "argocd-ssh-known-hosts-cm";

  /** The server that the pins are for, as known_hosts names it. */
  public String server = "";

  /** The keys that the server had when it was first scanned. */
  public List<String> pinned = List.of();

  /** Whether the pinned keys came from the cluster. Those stay if the repository is removed. */
  public boolean pinsInherited;

  /** The keys that it had when it last answered. */
  public List<String> offered = List.of();

  /** The key of Argo CD's release. */
  public String release = "";

  /** Whether the entries that Argo CD had before this set managed it have been read. */
  public boolean inherited;

  /** Those entries, without the chart's own. */
  public List<String> kept = List.of();

  public List<String> fingerprints() {
    return fingerprints(pinned);
  }

  public static List<String> fingerprints(List<String> lines) {
    return KnownHost.in(lines.stream()).stream().map(KnownHost::fingerprint).toList();
  }

  /**
   * Remembers the known hosts of an Argo CD that was installed before, which its next upgrade would
   * otherwise drop.
   */
  public void inherit(TargetCluster target, String namespace, String release) {
    if (!inherited) {
      Optional<ReleaseRevision> good =
          new ReleaseStorage(target, namespace, release).read().lastGood();
      List<KnownHost> given =
          KnownHost.in(
              good.stream()
                  .flatMap(revision -> Stream.of(revision.chartValues(), revision.values()))
                  .flatMap(values -> values.at(KnownHostsValues.BASE).asText("").lines()));
      String live =
          target
              .read(new ObjectName("v1", "ConfigMap", namespace, CONFIG_MAP))
              .map(map -> map.at("/data/ssh_known_hosts").asText())
              .orElse("");
      kept =
          KnownHost.in(live.lines()).stream()
              .filter(entry -> !given.contains(entry))
              .map(KnownHost::line)
              .distinct()
              .toList();
      inherited = true;
    }
  }

  /** Switches to the spec's git server. Keys that the spec gives replace any pinned keys. */
  public void follow(AddonSetGitRepository repository) {
    String name = repository.server().knownAs();
    if (!server.equals(name) || repository.knownHosts() != null) {
      leaveServer();
      server = name;
    }
    // Keys that the cluster already trusted for this server are pinned instead of scanned ones.
    List<KnownHost> before =
        KnownHost.in(kept.stream()).stream()
            .filter(entry -> entry.hosts().equalsIgnoreCase(name))
            .toList();
    if (pinned.isEmpty() && repository.knownHosts() == null) {
      pinned = before.stream().map(KnownHost::line).toList();
      pinsInherited = !pinned.isEmpty();
    }
    kept =
        KnownHost.in(kept.stream()).stream()
            .filter(entry -> !before.contains(entry))
            .map(KnownHost::line)
            .toList();
  }

  /** Forgets the keys that were scanned. Those that the cluster had before are kept. */
  public void leaveServer() {
    if (pinsInherited) {
      kept = Stream.concat(kept.stream(), pinned.stream()).distinct().toList();
    }
    server = "";
    pinned = List.of();
    pinsInherited = false;
    offered = List.of();
  }

  /**
   * Whether the server now shows another key of a pinned type, or none of the pinned keys. A
   * further type is no change.
   */
  public boolean changed() {
    List<KnownHost> trusted = KnownHost.in(pinned.stream());
    List<KnownHost> rivals =
        KnownHost.in(offered.stream()).stream()
            .filter(key -> trusted.stream().anyMatch(pin -> pin.hasKeyTypeFor(key)))
            .toList();
    return !offered.isEmpty()
        && (rivals.isEmpty()
            || rivals.stream().anyMatch(key -> trusted.stream().noneMatch(pin -> pin.covers(key))));
  }
}
