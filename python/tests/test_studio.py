"""The client, against a stand-in for the listener that records what it is sent."""

import queue
import socket
import socketserver
import threading
import unittest

from flyby import FlybyError, NotConnected, Studio

TOKEN = "secret"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.clients.append(self.request)
        if self.rfile.readline().decode().strip() != TOKEN:
            self.wfile.write(b"error: wrong token\n")
            return
        self.wfile.write(b"ok\n")
        for line in self.rfile:
            if entry := line.decode().strip():
                self.server.lines.put(entry)
            reply = "error: no symbol\n" if "unknown" in entry else "= 7.5\nok\n" if "value" in entry else "ok\n"
            self.wfile.write(reply.encode())


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.server.daemon_threads, self.server.lines, self.server.clients = True, queue.Queue(), []
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def studio(self, token=TOKEN, **options):
        studio = Studio(self.server.server_address[1], token, **options)
        self.addCleanup(studio.close)
        return studio

    def sent(self):
        return list(self.server.lines.queue)

    def test_a_thousand_writes_within_an_interval_go_as_one(self):
        studio = self.studio(interval=3600)
        lamp = studio.proxy("lamp")
        for count in range(1000):
            lamp.at_x = count
        studio.flush()
        lamp.at_x = 999
        studio.flush()
        self.assertEqual(self.sent(), ["(adjust 'lamp.at-x 999)"])

    def test_a_read_is_the_last_write_or_else_remote(self):
        studio = self.studio(interval=3600)
        studio["fov"] = 30
        self.assertEqual((studio["fov"], self.sent()), (30, []))
        self.assertEqual(studio.proxy("lamp").x, 7.5)

    def test_names_and_text_stay_data(self):
        studio = self.studio(interval=3600)
        studio["a) (undo"] = 'say "no"\n(undo)'
        studio.flush()
        self.assertEqual(self.sent(), [r"""(adjust (string->symbol "a) (undo") "say \"no\"\n(undo)")"""])
        with self.assertRaises(ValueError):
            studio["fov"] = float("nan")

    def test_a_refused_slot_does_not_hold_up_the_others(self):
        studio = self.studio(interval=3600)
        studio["unknown"], studio["fov"] = 1, 2
        with self.assertRaisesRegex(FlybyError, "no symbol"):
            studio.flush()
        self.assertEqual(self.sent()[-1], "(adjust 'fov 2)")

    def test_it_reconnects_by_itself_and_sends_its_values_again(self):
        studio = self.studio()
        with studio.together():
            studio["a"], studio["b"] = 1, "#ff0000"
        studio.flush()
        expected = """(begin (adjust 'a 1) (adjust 'b "#ff0000"))"""
        self.assertEqual(self.server.lines.get(timeout=30), expected)
        self.server.clients[0].shutdown(socket.SHUT_RDWR)
        self.assertEqual(self.server.lines.get(timeout=30), expected)

    def test_a_wrong_token_is_told(self):
        with self.assertRaisesRegex(NotConnected, "wrong token"):
            self.studio("guess").evaluate("1")
