package dev.slipway.simulator.rack;

import dev.slipway.simulator.config.TalosImage;
import java.time.Duration;

/** What Metal3 can do to a server from outside. Every step is safe to repeat. */
public final class Bmc {
  private final Rack rack;

  public Bmc(Rack rack) {
    this.rack = rack;
  }

  public void power(String host, boolean on) {
    rack.change(
        parts -> {
          Server server = parts.state().server(host);
          if (on) {
            powerOn(parts, server);
          } else {
            parts.state().cutPower(server, parts.now());
          }
        });
  }

  /**
   * Boots the server into Ironic's agent, if that is slow, and returns how long the agent still
   * needs to clean it, or else to deploy an image.
   */
  public Duration runAgent(String host, boolean cleans) {
    synchronized (rack) {
      Server server = rack.read(parts -> parts.state().server(host));
      Delays delays = rack.read(parts -> parts.state().delaysOf(server));
      Duration needed = cleans ? delays.cleaning() : delays.deployment();
      if (needed.isZero() || (!cleans && server.deployed)) {
        return Duration.ZERO;
      }
      Server.Agent running = server.agent;
      if (running != null && running.cleans() == cleans) {
        return rack.read(parts -> Duration.between(parts.now(), running.since().plus(needed)));
      }
      rack.change(
          parts -> {
            parts.state().cutPower(server, parts.now());
            server.poweredOn = !server.faults.contains(Fault.POWER);
            server.agent = new Server.Agent(cleans, parts.now());
          });
      return needed;
    }
  }

  /** Writes an image to a disk and boots it. */
  public void deploy(String host, TalosImage image, ConfigDrive drive, String disk) {
    rack.change(
        parts -> {
          Server server = parts.state().server(host);
          if (!server.deployed) {
            parts.state().cutPower(server, parts.now());
            eraseData(parts, server, disk, "a new image");
            erase(parts, server, "a new image");
            server.installation = new Server.Installation(image, drive, disk);
            server.deployed = true;
            powerOn(parts, server);
          }
        });
  }

  /**
   * Powers the server off. Without cleaning, its disk keeps Talos, which boots again when the power
   * returns.
   */
  public void tearDown(String host, boolean clean) {
    rack.change(
        parts -> {
          Server server = parts.state().server(host);
          parts.state().cutPower(server, parts.now());
          server.deployed = false;
          if (clean) {
            server
                .hardware
                .disks()
                .forEach(disk -> eraseData(parts, server, disk.name(), "cleaning"));
            erase(parts, server, "cleaning of all disks");
          }
        });
  }

  public void retire(String host) {
    rack.change(parts -> parts.state().server(host).retired = true);
  }

  private static void powerOn(Rack.Parts parts, Server server) {
    if (server.poweredOn || server.faults.contains(Fault.POWER)) {
      return;
    }
    server.poweredOn = true;
    server.bootsAt = parts.now().plus(Lifecycle.STEP);
    if (server.bootedBefore) {
      parts.state().record("reboot", server, parts.now(), "power cycle");
    }
  }

  private static void eraseData(Rack.Parts parts, Server server, String disk, String cause) {
    if (server.data.remove(disk) != null) {
      parts.state().record("data-erased", server, parts.now(), disk + ", by " + cause);
    }
  }

  private static void erase(Rack.Parts parts, Server server, String cause) {
    if (server.installation != null) {
      parts.state().record("wipe", server, parts.now(), cause);
      server.wipe(Shutdown.SYSTEM_DISK);
    }
  }
}
