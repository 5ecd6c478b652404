package dev.slipway.model.kinds.addon;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A git repository that Argo CD reads over SSH.
 *
 * @param url {@code ssh://[USER@]HOST[:PORT]/PATH} or {@code [USER@]HOST:PATH}
 * @param secretName the name of the Secret that is made for Argo CD in the workload cluster
 * @param sshKeySecretRef holds the private key; a rotated one reaches the cluster
 * @param knownHosts lines of a known_hosts file; left out, the server is asked once and its keys
 *     are pinned
 */
public record AddonSetGitRepository(
    String url,
    @Default("\"gitops-repo\"") String secretName,
    SecretKeyRef sshKeySecretRef,
    @Nullable String knownHosts) {
  private static final int SSH_PORT = 22;
  private static final String USER_AND_HOST =
      "(?:[\\w][-.\\w]*@)?(?<host>[A-Za-z0-9][-.A-Za-z0-9]*|\\[[0-9A-Fa-f:.]+])";
  private static final Pattern URL =
      Pattern.compile("ssh://" + USER_AND_HOST + "(?::(?<port>\\d{1,5}))?/\\S+");
  private static final Pattern SCP_STYLE = Pattern.compile(USER_AND_HOST + ":(?!//)[^\\s@]+");
  private static final Pattern ENTRY =
      Pattern.compile("(@\\S+\\s+)?\\S+\\s+(ssh|ecdsa|sk)-\\S+\\s+[A-Za-z0-9+/]{20,}=*(\\s.*)?");

  /** Where an SSH server listens. */
  public record Server(String host, int port) {
    /** As a known_hosts file names it. */
    public String knownAs() {
      return port == SSH_PORT ? host : "[" + host + "]:" + port;
    }
  }

  public Server server() {
    return serverOf(url).orElseThrow();
  }

  /** The entries of {@code knownHosts}, without comments. */
  public List<String> knownHostLines() {
    return requireNonNullElse(knownHosts, "")
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .toList();
  }

  void check(Field repository) {
    Optional<Server> server = serverOf(url);
    repository
        .at("url")
        .require(
            server.isPresent(),
            "must be an SSH URL with no password, such as ssh://git@git.example.com:2222/acme/gitops.git or git@git.example.com:acme/gitops.git");
    Formats.objectName(secretName, repository.at("secretName"));
    repository
        .at("secretName")
        .require(
            !Set.of("argocd-secret", "argocd-redis").contains(secretName),
            "must not be the name of one of Argo CD's own Secrets");
    sshKeySecretRef.check(repository.at("sshKeySecretRef"));
    if (knownHosts == null) {
      return;
    }
    if (!knownHostLines().stream().allMatch(line -> ENTRY.matcher(line).matches())) {
      repository
          .at("knownHosts")
          .reject("must be lines of a known_hosts file, as ssh-keyscan prints them");
    } else if (server.isPresent()) {
      String name = server.get().knownAs();
      repository
          .at("knownHosts")
          .require(
              knownHostLines().stream().anyMatch(line -> mayName(line, name)),
              "has no entry for " + name);
    }
  }

  // A hash, a pattern or a marker may stand for the host too.
  private static boolean mayName(String line, String name) {
    String hosts = line.split("\\s+", -1)[0].toLowerCase(Locale.ROOT);
    return hosts.chars().anyMatch(c -> "|*?@".indexOf(c) >= 0)
        || List.of(hosts.split(",", -1)).contains(name);
  }

  private static Optional<Server> serverOf(String url) {
    Matcher full = URL.matcher(url);
    Matcher parts = full.matches() ? full : SCP_STYLE.matcher(url);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port =
        full.matches() && full.group("port") != null
            ? Integer.parseInt(full.group("port"))
            : SSH_PORT;
    String host = parts.group("host").replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT);
    return port < 1 || port > 65535 ? Optional.empty() : Optional.of(new Server(host, port));
  }
}
