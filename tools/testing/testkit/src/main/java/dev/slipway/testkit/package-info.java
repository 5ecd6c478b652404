/** What the services' tests and the system tests share. */
@NullMarked
package dev.slipway.testkit;

import org.jspecify.annotations.NullMarked;
