package dev.slipway.servers;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Lets one process at a time work on a folder. The kernel frees the lock of one that dies. */
public final class FolderLock {
  /** Closing any channel to a file drops the whole process' lock on it, so threads queue first. */
  private static final Map<Path, Semaphore> THREAD_LOCKS = new ConcurrentHashMap<>();

  private FolderLock() {}

  /** Does the work under the lock; {@code onWait} runs once if another process holds it. */
  public static <T> T holding(Path folder, Runnable onWait, Supplier<T> work) {
    Path file = PrivateFiles.createFolder(folder).toAbsolutePath().resolve("lock");
    Semaphore threadLock = THREAD_LOCKS.computeIfAbsent(file, unused -> new Semaphore(1));
    threadLock.acquireUninterruptibly();
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (!tryLock(channel)) {
        onWait.run();
        while (!tryLock(channel)) {
          Waiting.pause(Duration.ofMillis(100));
        }
      }
      return work.get();
    } catch (IOException e) {
      throw new ServerException("Cannot lock " + file, e);
    } finally {
      threadLock.release();
    }
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldUnderAnotherClassLoader) {
      return false;
    }
  }
}
