package dev.slipway.kube.api;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The limits of a tenant in a cluster. Each of its calls acts as one service account, and must stay
 * inside its namespaces, even where that account's RBAC would allow more.
 *
 * @param user the service account, as the API server names it
 */
public record Confinement(String user, List<String> namespaces) {
  private static final String GROUP_VERSION = "/(?:api/[^/]+|apis/[^/]+/[^/]+)";
  private static final Pattern DISCOVERY =
      Pattern.compile("/version|/api|/apis(/[^/]+)?|" + GROUP_VERSION);
  private static final Pattern IN_NAMESPACE =
      Pattern.compile(GROUP_VERSION + "/namespaces/([^/]+)(/.*)?");

  /** A server or a proxy may resolve these into another path than the one that was checked. */
  private static final Pattern AMBIGUOUS = Pattern.compile("(?i)/(\\.|%2e){1,2}(/|$)|%2f");

  public static Confinement to(List<String> namespaces, String home, String serviceAccount) {
    return new Confinement(KubeApi.userOf(home, serviceAccount), namespaces);
  }

  /** Why a call may not be sent; empty if RBAC decides. The path may have a query. */
  public Optional<ApiFailure> refusal(String pathAndQuery) {
    String path = pathAndQuery.split("\\?", 2)[0];
    Matcher inNamespace = IN_NAMESPACE.matcher(path);
    boolean inside =
        DISCOVERY.matcher(path).matches()
            || (inNamespace.matches() && namespaces.contains(inNamespace.group(1)));
    return inside && !AMBIGUOUS.matcher(path).find()
        ? Optional.empty()
        : Optional.of(
            ApiFailure.forbidden(
                "a tenant reaches only objects inside its target namespaces, which are: "
                    + String.join(", ", namespaces)));
  }
}
