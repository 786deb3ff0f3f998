import 'package:flutter_test/flutter_test.dart';
import 'package:greeting/greeting.dart';

void main() {
  testWidgets('greets by name', (tester) async {
    await tester.pumpWidget(greeting('Nix'));
    expect(find.text('Hello, Nix'), findsOneWidget);
  });
}
