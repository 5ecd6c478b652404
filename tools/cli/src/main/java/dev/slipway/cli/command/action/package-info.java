/** The commands that request an action on a resource, such as sync or approve. */
@NullMarked
package dev.slipway.cli.command.action;

import org.jspecify.annotations.NullMarked;
