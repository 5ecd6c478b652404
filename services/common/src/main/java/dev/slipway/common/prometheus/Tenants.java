package dev.slipway.common.prometheus;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The namespaces that the configured Prometheus serves, and the tenant of each. */
final class Tenants {
  private static final String OTHERS = "*";
  private static final Pattern ENTRY =
      Pattern.compile("(\\*|[a-z0-9][-a-z0-9]{0,62})(?:=(\\p{Graph}{1,150}))?");

  private final Map<String, Optional<String>> listed = new HashMap<>();

  /** An entry that names no tenant has the shared one, else its own name. */
  Tenants(List<String> entries, Optional<String> shared) {
    for (String text : entries) {
      Matcher entry = ENTRY.matcher(text.strip());
      if (!entry.matches()) {
        throw refusal(text + " is not NAMESPACE or NAMESPACE=TENANT");
      }
      if (listed.containsKey(entry.group(1))) {
        throw refusal(entry.group(1) + " is listed twice");
      }
      listed.put(entry.group(1), Optional.ofNullable(entry.group(2)).or(() -> shared));
    }
  }

  /** Empty for a namespace that is not served. */
  Optional<String> of(String namespace) {
    return Optional.ofNullable(listed.get(listed.containsKey(namespace) ? namespace : OTHERS))
        .map(tenant -> tenant.orElse(namespace));
  }

  private static IllegalArgumentException refusal(String fault) {
    return new IllegalArgumentException("SLIPWAY_PROMETHEUS_NAMESPACES: " + fault);
  }
}
