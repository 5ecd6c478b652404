package dev.slipway.addons.hostkey;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One line of a known_hosts file.
 *
 * @param hosts with the marker before them, if there is one
 */
record KnownHost(String hosts, String type, String key) {
  private static final Pattern LINE =
      Pattern.compile("((?:@\\S+\\s+)?[^#\\s]\\S*)\\s+(\\S+)\\s+([A-Za-z0-9+/]+=*)(\\s.*)?");

  /** The entries among these lines. */
  static List<KnownHost> in(Stream<String> lines) {
    return lines
        .map(line -> LINE.matcher(line.strip()))
        .filter(Matcher::matches)
        .map(parts -> new KnownHost(parts.group(1), parts.group(2), parts.group(3)))
        .toList();
  }

  boolean names(String host) {
    return Stream.of(hosts.split(",", -1)).anyMatch(host::equalsIgnoreCase);
  }

  /** Whether this entry has a key of the other's type for all of the other's hosts. */
  boolean hasKeyTypeFor(KnownHost other) {
    return type.equals(other.type) && Stream.of(other.hosts.split(",", -1)).allMatch(this::names);
  }

  /** Whether the other adds nothing to this. */
  boolean covers(KnownHost other) {
    return hasKeyTypeFor(other) && key.equals(other.key);
  }

  String line() {
    return hosts + " " + type + " " + key;
  }

  /** As ssh-keygen -l prints it, after the type. */
  String fingerprint() {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(Base64.getDecoder().decode(key));
      return type + " SHA256:" + Base64.getEncoder().withoutPadding().encodeToString(digest);
    } catch (NoSuchAlgorithmException | IllegalArgumentException e) {
      return type + " (unreadable)";
    }
  }
}
