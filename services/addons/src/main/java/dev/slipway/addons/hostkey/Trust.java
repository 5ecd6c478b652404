package dev.slipway.addons.hostkey;

import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a set remembers of the known hosts of its Argo CD. It is stored as JSON, and holds public
 * keys only.
 */
public final class Trust {
  /** The server that the pins are for, as known_hosts names it. */
  public String server = "";

  /** The keys that it had when it was first seen. */
  public List<String> pinned = List.of();

  /** Whether the pins are entries that the cluster had before, which outlast the repository. */
  public boolean pinsInherited;

  /** The keys that it had when it last answered. */
  public List<String> offered = List.of();

  /** The key of Argo CD's release. */
  public String release = "";

  /** Whether the cluster has been asked for the entries that this release had before. */
  public boolean inherited;

  /** Those entries, without the chart's own. */
  public List<String> kept = List.of();

  public List<String> fingerprints() {
    return fingerprints(pinned);
  }

  static List<String> fingerprints(List<String> lines) {
    return KnownHost.in(lines.stream()).stream().map(KnownHost::fingerprint).toList();
  }

  /** Points it at the spec's server. Keys that the spec gives take the place of any pin. */
  public void follow(AddonSetGitRepository repository) {
    String name = repository.server().knownAs();
    if (!server.equals(name) || repository.knownHosts() != null) {
      leaveServer();
      server = name;
    }
    // What the cluster trusted for this server before counts as first seen.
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
  boolean changed() {
    List<KnownHost> trusted = KnownHost.in(pinned.stream());
    List<KnownHost> rivals =
        KnownHost.in(offered.stream()).stream()
            .filter(key -> trusted.stream().anyMatch(pin -> pin.decides(key)))
            .toList();
    return !offered.isEmpty()
        && (rivals.isEmpty()
            || rivals.stream().anyMatch(key -> trusted.stream().noneMatch(pin -> pin.covers(key))));
  }
}
