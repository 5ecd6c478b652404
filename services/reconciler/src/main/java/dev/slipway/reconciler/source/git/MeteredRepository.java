package dev.slipway.reconciler.source.git;

import static java.util.Objects.requireNonNull;

import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.transport.PackParser;
import org.jspecify.annotations.Nullable;

/** A bare repository that takes packs through the meter of its fetch. JGit has no other hook. */
final class MeteredRepository extends FileRepository {
  private volatile @Nullable FetchMeter meter;

  MeteredRepository(Path folder) throws IOException {
    super(new FileRepositoryBuilder().setGitDir(folder.toFile()).setBare().setup());
  }

  /** Only one fetch may run at a time. */
  FetchMeter beginFetch(ReadLimits limits) {
    FetchMeter begun = new FetchMeter(limits);
    meter = begun;
    return begun;
  }

  @Override
  public ObjectInserter newObjectInserter() {
    ObjectInserter inserter = super.newObjectInserter();
    return new ObjectInserter.Filter() {
      @Override
      protected ObjectInserter delegate() {
        return inserter;
      }

      @Override
      public PackParser newPackParser(InputStream in) throws IOException {
        FetchMeter fetch = requireNonNull(meter);
        PackParser parser = inserter.newPackParser(fetch.pack(in));
        parser.setMaxObjectSizeLimit(fetch.limits().amount(Limit.GIT_OBJECT_BYTES));
        return parser;
      }
    };
  }
}
