<FlexQueryResponse queryName="Trades" type="AF">
<FlexStatements count="1">
<FlexStatement accountId="U0000001" fromDate="20240304" toDate="20240315">
<Trades>
<Trade accountId="U0000001" currency="USD" assetCategory="STK" symbol="ACME" multiplier="1" listingExchange="NYSE" tradeID="101" dateTime="20240304;093510" transactionType="ExchTrade" exchange="NYSE" quantity="300" tradePrice="50.02" ibCommission="-1.5" ibCommissionCurrency="USD" buySell="BUY" ibOrderID="9001" origTradeID="" orderTime="20240304;093000" levelOfDetail="EXECUTION" />
<Trade accountId="U0000001" currency="USD" assetCategory="STK" symbol="ACME" multiplier="1" listingExchange="NYSE" tradeID="102" dateTime="20240304;100542" transactionType="ExchTrade" exchange="ISLAND" quantity="200" tradePrice="50.12" ibCommission="-1" ibCommissionCurrency="USD" buySell="BUY" ibOrderID="9001" origTradeID="" orderTime="20240304;093000" levelOfDetail="EXECUTION" />
<Trade accountId="U0000001" currency="USD" assetCategory="STK" symbol="ACME" multiplier="1" listingExchange="NYSE" tradeID="" dateTime="20240304;100542" transactionType="TradeCancel" exchange="--" quantity="-200" tradePrice="50.12" ibCommission="0" ibCommissionCurrency="USD" buySell="BUY (Ca.)" ibOrderID="9001" origTradeID="102" orderTime="" levelOfDetail="EXECUTION" />
<Trade accountId="U0000001" currency="USD" assetCategory="OPT" symbol="ACME  240315C00055000" multiplier="100" listingExchange="CBOE" tradeID="103" dateTime="20240304;110000" transactionType="ExchTrade" exchange="CBOE" quantity="-2" tradePrice="0.85" ibCommission="0.1" ibCommissionCurrency="USD" buySell="SELL" ibOrderID="9002" origTradeID="" orderTime="20240304;105958" levelOfDetail="EXECUTION" />
<Trade accountId="U0000001" currency="USD" assetCategory="CASH" symbol="EUR.USD" multiplier="1" listingExchange="" tradeID="104" dateTime="20240304;120000" transactionType="ExchTrade" exchange="IDEALFX" quantity="-10000" tradePrice="1.0855" ibCommission="-1.84" ibCommissionCurrency="EUR" buySell="SELL" ibOrderID="9003" origTradeID="" orderTime="20240304;120000" levelOfDetail="EXECUTION" />
<Trade accountId="U0000001" currency="USD" assetCategory="OPT" symbol="ACME  240315C00055000" multiplier="100" listingExchange="CBOE" tradeID="105" dateTime="20240315;162000" transactionType="BookTrade" exchange="--" quantity="2" tradePrice="0" ibCommission="0" ibCommissionCurrency="USD" buySell="BUY" ibOrderID="9004" origTradeID="" orderTime="" levelOfDetail="EXECUTION" />
</Trades>
</FlexStatement>
</FlexStatements>
</FlexQueryResponse>
