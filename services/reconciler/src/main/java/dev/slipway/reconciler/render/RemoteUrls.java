package dev.slipway.reconciler.render;

import dev.slipway.model.Excerpts;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.application.GitUrls;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the addresses that submodules and kustomizations have. */
final class RemoteUrls {
  private static final Pattern REMOTE =
      Pattern.compile("(?is)\\s*([a-z][-+.a-z0-9]*:[/:]|https?:|[^/]+@[^/]+:|github\\.com[/:]).*");
  private static final Pattern FILE =
      Pattern.compile("(?i)https?://[^?#]+\\.(ya?ml|json)([?#].*)?");
  private static final Pattern PARTS = Pattern.compile("([a-z]++://[^/]*+/|[^/@]++@[^/:]++:)(.*)");
  private static final Pattern REF = Pattern.compile("[?&](?:ref|version)=([^&]+)");

  /** The ways in which a repository ends and a folder begins, in the order that kustomize has. */
  private static final List<Pattern> ENDS =
      Stream.of("(.*?_git/[^/]+)(.*)", "(.+?)//(.*)", "(.+?\\.git)(/.*|)", "([^/]+/[^/]+)(.*)")
          .map(Pattern::compile)
          .toList();

  /** A folder of another repository. A null revision is its HEAD. */
  record Base(String url, String path, @Nullable String revision) {}

  private RemoteUrls() {}

  static boolean isRemote(String reference) {
    return REMOTE.matcher(reference).matches();
  }

  static boolean isFile(String reference) {
    return FILE.matcher(reference).matches();
  }

  /** Without a password or a query, which may hold a token. */
  static String shown(String reference) {
    return Excerpts.text(
        reference.replaceFirst("//[^/]*@", "//").replaceFirst("(?s)\\?.*", ""), 200);
  }

  static Optional<Base> base(String reference) {
    Matcher ref = REF.matcher(reference);
    String revision = ref.find() ? ref.group(1).replaceAll("(?i)%2F", "/") : null;
    Matcher parts =
        PARTS.matcher(
            reference
                .replaceFirst("^git::", "")
                .replaceFirst("^(github\\.com)[/:]", "https://$1/")
                .replaceFirst("\\?.*", ""));
    return !parts.matches()
        ? Optional.empty()
        : ENDS.stream()
            .map(end -> end.matcher(parts.group(2)))
            .filter(Matcher::matches)
            .findFirst()
            .map(end -> new Base(parts.group(1) + end.group(1), end.group(2), revision));
  }

  /**
   * The address of a repository that {@code parent} refers to. One on the same host is reached the
   * same way, since the credentials are either for HTTPS or for SSH.
   */
  static String resolve(String parent, String url) {
    Matcher from = PARTS.matcher(parent);
    if (!from.matches()) {
      return url;
    }
    if (url.startsWith("./") || url.startsWith("../")) {
      String path = Path.of("/" + from.group(2), url).normalize().toString();
      return from.group(1) + (from.group(2).startsWith("/") ? path : path.substring(1));
    }
    Matcher to = PARTS.matcher(url);
    return to.matches()
            && GitUrls.isSsh(parent) != GitUrls.isSsh(url)
            && NetworkAddresses.hostOf(parent).equalsIgnoreCase(NetworkAddresses.hostOf(url))
        ? from.group(1) + to.group(2)
        : url;
  }

  /** Whether the two have the same protocol, user, host and port. */
  static boolean sameServer(String url, String other) {
    Matcher parts = PARTS.matcher(url);
    return parts.matches() && other.startsWith(parts.group(1));
  }
}
