package dev.slipway.model.kinds;

import dev.slipway.model.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The other names by which a person may call a kind on a command line, as with kubectl. */
public final class KindAliases {
  private static final Map<Kind<?, ?>, List<String>> SHORT_NAMES =
      Map.ofEntries(
          Map.entry(Kinds.HOST_CLAIM, List.of("hc")),
          Map.entry(Kinds.ADDRESS_POOL, List.of("ap")),
          Map.entry(Kinds.CLUSTER, List.of("cl")),
          Map.entry(Kinds.MACHINE, List.of("ma")),
          Map.entry(Kinds.MACHINE_TEMPLATE, List.of("mt")),
          Map.entry(Kinds.MACHINE_POOL, List.of("mp")),
          Map.entry(Kinds.EXTERNAL_CLUSTER, List.of("ec")),
          Map.entry(Kinds.ADDON_SET, List.of("as")),
          Map.entry(Kinds.APPLICATION, List.of("app", "apps")),
          Map.entry(Kinds.PROMOTION_POLICY, List.of("pp")),
          Map.entry(Kinds.ROLLOUT, List.of("ro")),
          Map.entry(Kinds.FLEET, List.of("fl")));

  /** The CRDs of Argo CD, Cluster API, Istio and Karmada have these, and kubectl picks only one. */
  private static final Set<String> TAKEN = Set.of("app", "apps", "cl", "ma", "mp", "ap", "pp");

  private static final String GROUP_SUFFIX =
      "." + Kind.API_VERSION.substring(0, Kind.API_VERSION.indexOf('/'));

  private KindAliases() {}

  public static List<String> shortNames(Kind<?, ?> kind) {
    return SHORT_NAMES.getOrDefault(kind, List.of());
  }

  public static List<String> shortNamesOfCrd(Kind<?, ?> kind) {
    return shortNames(kind).stream().filter(name -> !TAKEN.contains(name)).toList();
  }

  /** As {@code kubectl get -o name} spells it: {@code application.slipway.dev}. */
  public static String withGroup(Kind<?, ?> kind) {
    return kind.name().toLowerCase(Locale.ROOT) + GROUP_SUFFIX;
  }

  /** In any case: singular, plural or short, with or without the API group. */
  public static Optional<Kind<?, ?>> find(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    String bare =
        lower.endsWith(GROUP_SUFFIX)
            ? lower.substring(0, lower.length() - GROUP_SUFFIX.length())
            : lower;
    return Kinds.typed(bare)
        .or(() -> Kinds.ALL.stream().filter(kind -> shortNames(kind).contains(bare)).findFirst());
  }
}
