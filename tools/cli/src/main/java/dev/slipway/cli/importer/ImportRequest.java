package dev.slipway.cli.importer;

import dev.slipway.model.kinds.application.GitUrls;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked to import.
 *
 * @param path where the other tool starts, from the repository's root
 * @param url the repository's, if it was given
 * @param revision the repository's, in place of the one that the manifests name
 * @param gitSecret the Secret with the repository's credentials
 * @param checkouts local copies of other repositories, by URL
 */
public record ImportRequest(
    LocalRepository repository,
    String path,
    String cluster,
    @Nullable String url,
    @Nullable String revision,
    @Nullable String gitSecret,
    Map<String, LocalRepository> checkouts) {

  public ImportRequest withUrl(String found) {
    return new ImportRequest(repository, path, cluster, found, revision, gitSecret, checkouts);
  }

  public boolean isOwn(String other) {
    return url != null && same(url, other);
  }

  public Optional<LocalRepository> checkoutOf(String other) {
    return isOwn(other)
        ? Optional.of(repository)
        : checkouts.entrySet().stream()
            .filter(each -> same(each.getKey(), other))
            .map(Map.Entry::getValue)
            .findFirst();
  }

  public static boolean same(String left, String right) {
    return GitUrls.repository(left).orElse(left).equals(GitUrls.repository(right).orElse(right));
  }
}
