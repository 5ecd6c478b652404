package dev.slipway.chaos.site;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/** A TCP proxy between two loopback ports, which can be cut or stalled. */
public final class TcpProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final IntSupplier target;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private volatile boolean cut;
  private volatile CompletableFuture<Boolean> flowing = CompletableFuture.completedFuture(true);

  /** The target is asked for at each connection, since it may not have a port yet. */
  public TcpProxy(IntSupplier target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inBackground(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Ends every connection, and each new one at once. */
  public void cut() {
    cut = true;
    open.forEach(TcpProxy::discard);
  }

  /** Holds every byte back. Nothing is lost, so a request that was given up on still arrives. */
  public void stall() {
    flowing = new CompletableFuture<>();
  }

  public void restore() {
    cut = false;
    flowing.complete(true);
  }

  @Override
  public void close() {
    discard(listener);
    cut();
    flowing.complete(true);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        inBackground(() -> connect(client));
      }
    } catch (IOException closed) {
      // The proxy was closed.
    }
  }

  private void connect(Socket client) {
    open.add(client);
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target.getAsInt())) {
      if (!cut) {
        inBackground(() -> carry(server, client));
        carry(client, server);
      }
    } catch (IOException targetIsDown) {
      // The client sees its connection end.
    } finally {
      open.remove(client);
    }
  }

  private void carry(Socket from, Socket to) {
    byte[] buffer = new byte[16 * 1024];
    try (to) {
      to.setTcpNoDelay(true);
      int length;
      do {
        length = from.getInputStream().read(buffer);
        flowing.join();
        to.getOutputStream().write(buffer, 0, Math.max(length, 0));
      } while (length >= 0);
    } catch (IOException ended) {
      // Closing the other end passes that on.
    }
  }

  private static void discard(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyGone) {
      // It is closed already.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
