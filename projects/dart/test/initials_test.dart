import 'package:initials/initials.dart';
import 'package:test/test.dart';

void main() {
  test('takes each first letter', () => expect(initials('dev shell'), 'ds'));
}
