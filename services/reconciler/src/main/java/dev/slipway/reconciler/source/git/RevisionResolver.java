package dev.slipway.reconciler.source.git;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.helm.chart.Versions;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.status.SourceReason;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.jgit.lib.AbbreviatedObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.jspecify.annotations.Nullable;

/** Finds the commit that a revision names. */
final class RevisionResolver {
  /** In git's own order, so a tag wins over a branch of its name. */
  private static final List<String> PREFIXES = List.of("", Constants.R_TAGS, Constants.R_HEADS);

  private static final Pattern COMMIT = Pattern.compile("[0-9a-fA-F]{7,40}");

  private RevisionResolver() {}

  static RevCommit resolve(
      RevWalk walk, Map<String, ObjectId> refs, @Nullable String revision, String url)
      throws IOException {
    String name = requireNonNullElse(revision, Constants.HEAD);
    for (String prefix : PREFIXES) {
      ObjectId target = refs.get(prefix + name);
      if (target != null) {
        return walk.parseCommit(target);
      }
    }
    if (COMMIT.matcher(name).matches()) {
      Collection<ObjectId> matches =
          walk.getObjectReader().resolve(AbbreviatedObjectId.fromString(name));
      for (ObjectId match : matches) {
        if (matches.size() == 1
            && walk.getObjectReader().has(match)
            && walk.peel(walk.parseAny(match)) instanceof RevCommit commit) {
          return commit;
        }
      }
    }
    if (Git.looksLikeRange(name)) {
      return walk.parseCommit(refs.get(Constants.R_TAGS + newestTag(refs, name, url)));
    }
    throw new SourceException(
        SourceReason.REVISION_NOT_FOUND,
        revision == null
            ? url + " is empty, or its HEAD names no branch that exists"
            : url + " has no branch, tag or commit " + revision);
  }

  private static String newestTag(Map<String, ObjectId> refs, String range, String url) {
    return Versions.newest(
            refs.keySet().stream()
                .filter(ref -> ref.startsWith(Constants.R_TAGS))
                .map(ref -> ref.substring(Constants.R_TAGS.length())),
            range)
        .orElseThrow(
            () ->
                new SourceException(
                    SourceReason.REVISION_NOT_FOUND, url + " has no tag in the range " + range));
  }
}
