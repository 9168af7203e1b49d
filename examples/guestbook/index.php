<?php
// Sends one command, and returns the connection and the first line of the answer.
function redis(string $host, string ...$words): array {
    $socket = fsockopen($host, 6379);
    fwrite($socket, '*' . count($words) . "\r\n");
    foreach ($words as $word) fwrite($socket, '$' . strlen($word) . "\r\n$word\r\n");
    return [$socket, fgets($socket)];
}

if (!empty($_POST['entry'])) {
    redis('redis-leader', 'LPUSH', 'entries', rawurlencode($_POST['entry']));
    header('Location: /', true, 303);
    exit;
}

echo '<h1>Guestbook</h1><form method="post"><input name="entry"> <button>Sign</button></form>';
[$socket, $head] = redis('redis-follower', 'LRANGE', 'entries', '0', '99');
for ($left = (int) substr($head, 1); $left > 0; $left--) {
    fgets($socket);
    echo '<p>', htmlspecialchars(rawurldecode(rtrim(fgets($socket)))), '</p>';
}
